"""The shipped reinflection model, its files, and unknown words in agreement."""

import json
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from concorde import ConcordeError, Inflector, Reinflector
from concorde.pipeline.reinflection.guesser import HEARD
from concorde.pipeline.reinflection.inputs import LEMMA, Query
from concorde.pipeline.reinflection.rows import Row, read_query, read_rows
from tests.support.commands import lines, refusal

NOM, GEN, INS = (f"pos=N,case={case},num=SG" for case in ("NOM", "GEN", "INS"))
ROW = Row(Query(INS, [(NOM, "лампа")]), "лампой")


@pytest.fixture(scope="module")
def reinflector():
    return Reinflector.load(device="cpu")


@pytest.mark.parametrize(
    ("target", "sources", "form"),
    [
        (INS, [(NOM, "бурбулятор")], "бурбулятором"),
        # The lemma leaves the gender open, and a second source settles it.
        (INS, [(NOM, "кудрель"), (GEN, "кудрели")], "кудрелью"),
        (INS, [(NOM, "кудрель"), (GEN, "кудреля")], "кудрелем"),
        ("pos=V,tense=PRS,per=3,num=PL,aspect=IPFV", [("pos=V,finite=NFIN,aspect=IPFV", "рисовать")], "рисуют"),
        # Capitals, letters that it has never seen, and a tag in another order and case.
        ("NUM=sg, case=ins, pos=n", [(NOM, "Москва")], "Москвой"),
        (GEN, [(NOM, "web-сервер")], "web-сервера"),
    ],
)
def test_forms(reinflector, target, sources, form):
    assert reinflector.reinflect(target, sources) == form


def test_a_paradigm_is_filled_from_a_few_forms(reinflector):
    forms = reinflector.paradigm([(NOM, "книга"), (GEN, "книги")])
    assert len(forms) == 12
    assert forms["pos=N,case=DAT,num=PL"] == "книгам"


@settings(max_examples=15)
@given(
    st.lists(
        st.lists(
            st.tuples(st.sampled_from([NOM, GEN]), st.text("книгадом", min_size=3, max_size=9)), min_size=1, max_size=6
        ),
        min_size=1,
        max_size=5,
    )
)
def test_a_form_does_not_depend_on_its_batch(reinflector, batch):
    assert reinflector.reinflect_batch([Query(INS, own) for own in batch]) == [
        reinflector.reinflect(INS, own) for own in batch
    ]


@pytest.mark.parametrize(
    ("target", "sources", "fault"),
    [
        ("pos=N,case=ABL", [(NOM, "дом")], "Unknown subtag 'case=ABL'; the known ones are: .*case=ACC, case=DAT"),
        (INS, [], "1 to 256 sources"),
        (INS, [(NOM, "о" * 101)], "1 to 100 letters"),
        (INS, [(NOM, "Haus")], "doesn't know the letters"),
    ],
)
def test_what_is_refused(reinflector, target, sources, fault):
    with pytest.raises(ConcordeError, match=fault):
        reinflector.reinflect(target, sources)


def test_the_command(tmp_path):
    text, picture = f"{INS}\t{NOM}\tлампа\n\n{GEN}\t{NOM}\t<дом\t{INS}\t<домом\n", tmp_path / "map.svg"
    assert lines("reinflect", "--attention", picture, stdin=text) == ["лампой", "", "<дома"]
    assert "й" in {node.text for node in ElementTree.parse(picture).iter()}
    (line,) = lines("reinflect", "--paradigm", stdin=f"{NOM}\tлампа")
    assert json.loads(line)[INS] == "лампой"
    assert "between TABs" in refusal("reinflect", stdin=f"{INS} {NOM} лампа")


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        (f"{INS}\t{NOM}\tлампа\t\t", None),
        (f"{INS}\tлампой\t{NOM}\tлампа", None),
        (f"{NOM}\tлампа\t{INS}", None),
        (f"{NOM}\tлампа\t{INS}\tлампой", "sigmorphon"),
    ],
)
def test_a_line_of_any_format_is_a_query(line, kind):
    assert read_query(line, kind) == ROW.query


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("rows.tsv", f"{INS}\tлампой\t{NOM}\tлампа\n", "utf-8"),
        ("rows.tsv", f'Rows\r\ntag\tform\ttag\tform\r\n\t\r\n"{INS}"\tлампой\t"{NOM}"\tлампа\t\t\r\n', "utf-16"),
        ("russian-task2-dev", f"{NOM}\tлампа\t{INS}\tлампой\n", "utf-8-sig"),
    ],
)
def test_files(tmp_path, name, text, encoding):
    (path := tmp_path / name).write_bytes(text.encode(encoding))
    assert read_rows(path, "ru", directed=True) == [ROW]


def test_an_ambiguous_or_broken_file_is_refused(tmp_path):
    (path := tmp_path / "dev").write_text(f"{NOM}\tлампа\t{INS}\tлампой\n", "utf-8")
    with pytest.raises(ConcordeError, match="give --format"):
        read_rows(path, "ru", directed=True)
    path.write_text(f"{NOM}\tлампа\t{INS}\tлампой\n{NOM}\tлампа\n", "utf-8")
    with pytest.raises(ConcordeError, match="line 2 is not a row"):
        read_rows(path, "ru")


def test_a_paradigms_sources_never_hold_their_target(tmp_path):
    (path := tmp_path / "deu").write_text(
        "".join(f"Tag\tTag{n}\tN;{n}\n" for n in range(7)) + "\nrot\trote\tADJ\n", "utf-8"
    )
    *nouns, adjective = read_rows(path, "de")
    assert adjective == Row(Query("ADJ", [(LEMMA, "rot")]), "rote")
    assert all(len(row.query.sources) == 4 and row.query.target not in dict(row.query.sources) for row in nouns)


def test_the_guesser_hears_a_words_forms_in_the_conversation(monkeypatch):
    polish, asked = Inflector.load(lang="pl", device="cpu"), []
    spell = polish.guesser.reinflector.reinflect_batch
    monkeypatch.setattr(polish.guesser.reinflector, "reinflect_batch", lambda some: asked.extend(some) or spell(some))
    text = polish.agree("Rozmawiam z {wajbkoder} o {pogoda}", "Znasz tego Wajbkodera z wajchą?")
    assert text == "Rozmawiam z wajbkoderem o pogodzie"
    assert [query.sources for query in asked] == [((LEMMA, "wajbkoder"), (HEARD, "wajbkodera"))]
