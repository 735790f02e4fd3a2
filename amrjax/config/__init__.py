"""Typed settings, presets and overrides. This is the only package that sees a `ConfigDict`."""
