"""The same as `amrjax train`. See `python launch/train.py --help`."""

from amrjax.__main__ import run

if __name__ == "__main__":
    run("train")
