"""The speed baselines: amrjax's models in eager PyTorch, built from amrjax's weights."""
