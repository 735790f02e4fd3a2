from amrjax.datasets.treebanks import split_documents
from amrjax.formats.treebank import TaggedSentence


def document(*texts):
    return [TaggedSentence(text, (), (), ()) for text in texts]


def test_no_held_out_sentence_is_in_training_under_any_spelling():
    ewt = [document(f"Page {n}.") for n in range(11)]
    gum = [document("PAGE 10", "page 5 !", "Another.")]
    train, dev, test = ([x.text for x in part] for part in split_documents(ewt, gum, ["Page 2 ."]))
    assert (dev, test) == (["Page 5."], ["Page 0.", "Page 10."])
    assert train == [*(f"Page {n}." for n in (1, 3, 4, 6, 7, 8, 9)), "Another."]
