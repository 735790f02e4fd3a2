import json
import shutil

from tests import corpus, tiny_t5
from tests.released import runs


def test_t5_learns_and_its_fine_tuned_folder_stands_alone(run, tmp_path):
    (tmp_path / "a.amr").write_text(corpus.PENMAN, "utf-8")
    flags = corpus.flags(
        data=dict.fromkeys(["train", "dev"], tmp_path / "a.amr"),
        model={"pretrained": tiny_t5.write(tmp_path / "t5", flan=True)},
        optimiser={"freeze_pieces": False},
        train={"steps": 150, "log_every": 1, "select_by": "loss"},
    )
    command = ("train", "--config=t5_small", "--workdir", tmp_path / "run")
    trained = run(*command, *corpus.in_effect("t5_small", corpus.TINY + corpus.BY_HEART + flags))
    assert not trained.failed and "respelled in ASCII: 1" in trained.err, trained.err
    first, *_, last = map(json.loads, (tmp_path / "run" / "metrics.jsonl").read_text().splitlines())
    assert last["dev_loss"] < first["word_loss"] / 4
    shutil.rmtree(tmp_path / "t5")
    model = shutil.move(tmp_path / "run" / "model", tmp_path / "moved")
    failed, out, err = run("generate", "--model", model, stdin=corpus.GRAPHS[3])
    assert not failed and out.count("\n") == 1, err


def test_letters_that_t5_lacks_are_kept_or_warned_of(run, tmp_path):
    model = runs.unpack("format2/t5_small", tmp_path)
    graphs = f"{corpus.GRAPHS[3]}\n{corpus.GRAPHS[3].replace('Zoë', 'Ĉœ')}"
    found = run("generate", "--model", model, "--format=jsonl", "--no-require-names", stdin=graphs)
    known, unseen = map(json.loads, found.out.splitlines())
    assert known["text"] == "Zoë sings." and "warnings" not in known
    assert "lacks letters of 'Ĉœ'" in unseen["warnings"][0]
