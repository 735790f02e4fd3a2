"""The HTTP service and its page. It needs the extra `serve`."""
