import amrjax.runtime.cache
from amrjax.runtime.cache import code_version


def test_the_version_follows_the_source_of_the_named_packages_alone(tmp_path, monkeypatch):
    for name in ("shaping/deep/a.py", "other/b.py"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text("x = 1")
    monkeypatch.setattr(amrjax.runtime.cache, "__file__", str(tmp_path / "runtime" / "cache.py"))

    def version(libraries=("penman",)):
        return code_version.__wrapped__(("shaping",), libraries)

    first = version()
    (tmp_path / "other/b.py").write_text("x = 2")
    assert version() == first != version(("conllu",))
    (tmp_path / "shaping/deep/a.py").write_text("x = 2")
    assert version() != first
