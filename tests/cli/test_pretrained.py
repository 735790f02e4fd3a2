import json
import shutil

from tests import corpus, tiny_t5


def test_a_fine_tuned_folder_stands_alone_and_keeps_letters_that_t5_lacks(run, tmp_path):
    (tmp_path / "a.amr").write_text(corpus.PENMAN, "utf-8")
    flags = corpus.flags(
        data=dict.fromkeys(["train", "dev"], tmp_path / "a.amr"),
        model={"pretrained": tiny_t5.write(tmp_path / "t5", flan=True)},
        optimiser={"freeze_pieces": False},
        train={"eval_every": 300, "select_by": "loss"},
    )
    command = ("train", "--config=t5_small", "--workdir", tmp_path / "run")
    trained = run(*command, *corpus.TINY, *corpus.BY_HEART, *flags)
    assert not trained.failed and "respelled in ASCII: 1" in trained.err, trained.err
    shutil.rmtree(tmp_path / "t5")
    model = shutil.move(tmp_path / "run" / "model", tmp_path / "moved")
    graphs = f"{corpus.GRAPHS[3]}\n{corpus.GRAPHS[3].replace('Zoë', 'Ĉœ')}"
    found = run("generate", "--model", model, "--format=jsonl", "--no-require-names", stdin=graphs)
    known, unseen = map(json.loads, found.out.splitlines())
    assert known["text"].startswith("Zoë sings") and "warnings" not in known
    assert "lacks letters of 'Ĉœ'" in unseen["warnings"][0]
