import subprocess
import sys


def test_workers_do_not_run_a_script_again_that_has_no_main_guard(tmp_path):
    (script := tmp_path / "script.py").write_text(
        "from amrjax.runtime.cores import parallel_map\n"
        "print('started', flush=True)\n"
        "print(list(parallel_map(abs, range(-5, 0), chunk=2)))\n"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("started\n[5, 4, 3, 2, 1]\n", "")
