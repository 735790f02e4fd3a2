"""Errors, files, the cache folder, cores, devices, hosts and compilation."""
