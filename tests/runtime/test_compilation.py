import jax
import pytest

from amrjax.runtime import hosts


@pytest.mark.parametrize("other_host_sees_it", [True, False])
def test_gpu_hosts_use_the_cache_only_if_they_share_it(monkeypatch, tmp_path, other_host_sees_it):
    values = {"jax_compilation_cache_dir": str(tmp_path), "jax_enable_compilation_cache": True}
    monkeypatch.setattr(type(jax.config), "values", property(lambda _: values))
    monkeypatch.setattr(type(jax.config), "update", lambda _, *pair: values.update([pair]))
    monkeypatch.setattr(jax, "default_backend", lambda: "gpu")
    monkeypatch.setattr(hosts, "has_others", lambda: True)
    monkeypatch.setattr(hosts, "gather", lambda own: [own, other_host_sees_it])
    hosts.forgo_unshared_cache()
    assert values["jax_enable_compilation_cache"] == other_host_sees_it
    assert not list(tmp_path.iterdir())
