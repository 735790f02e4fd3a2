from anyascii import anyascii

from amrjax.english.stand_ins import StandIns
from amrjax.formats.amr import read_graph


def stand_ins(*names):
    people = (
        f':op{n} (p{n} / person :name (n{n} / name :op1 "{x}"))' for n, x in enumerate(names, 1)
    )
    return StandIns.of(read_graph(f"(a / and {' '.join(people)})"), anyascii)


def test_a_name_that_can_be_restored_needs_none():
    assert not stand_ins("Łódź", "Łódź", "My").originals


def test_each_name_gets_its_own_and_no_other_word_is_replaced():
    own = stand_ins("α", "Zoë", "Zoé", "Zoe", "Zoexx")
    assert own.originals == {"Zoexxx": "Zoé", "Zoexxxx": "Zoë", "axx": "α"}
    assert {"Zoe", "Zoexx", *own.originals} <= {*own.graph.nodes}
    text = own.restored("Axx is a friend of Zoe, Zoexx, Zoexxx and Zoexxxx's.")
    assert text == "α is a friend of Zoe, Zoexx, Zoé and Zoë's."
