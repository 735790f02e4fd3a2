"""The version of amrjax."""

VERSION = "0.2.0"
