"""The same as `amrjax evaluate`. See `python launch/evaluate.py --help`."""

from amrjax.__main__ import run

if __name__ == "__main__":
    run("evaluate")
