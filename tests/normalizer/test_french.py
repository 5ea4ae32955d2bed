"""French lemmas, paradigms, and the joints between words."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from concorde import get_normalizer
from concorde.normalizer.french.verbs import conjugate


@pytest.fixture(scope="module")
def french():
    return get_normalizer("fr")


@pytest.mark.parametrize(
    ("text", "lemmas"),
    [
        ("j'ai vu l'homme et mes sœurs", "je avoir voir le homme et mon sœur"),
        ("J’ai faim", "je avoir faim"),
        ("Qu'est-ce qu'il y a ?", "que être ce que il y avoir ?"),
        ("A-t-elle dit s'il s'appelle Paul ?", "avoir elle dire si il se appeler Paul ?"),
        ("Donne-le-moi aujourd'hui", "donner le moi aujourd'hui"),
        ("un rendez-vous avec quelqu'un", "un rendez-vous avec quelqu'un"),
        ("je vais au marché du village", "je aller à le marché de le village"),
        ("la maison des voisins a des fenêtres", "le maison de le voisin avoir un fenêtre"),
        ("ses belles fleurs blanches", "son beau fleur blanc"),
        # Homographs, which the word list has only one lemma for.
        ("nous sommes là", "nous être là"),
        ("il porte un sac", "il porter un sac"),
        ("ferme la porte", "fermer le porte"),
        ("https://example.org/l'eau ))) 👍🏽", "https://example.org/l'eau ))) 👍🏽"),
    ],
)
def test_lemmas(french, text, lemmas):
    assert " ".join(french.normalize(text)) == lemmas


@pytest.mark.parametrize(
    "text",
    [
        "J'ai vu l'homme et mes sœurs.",
        "Qu'a-t-il dit aux enfants ?",
        "Au revoir, jusqu'au jour du départ !",
        "Fais-le entrer : il vient de le faire.",
        "Il a dit « oui » à la fin des cours.",
    ],
)
def test_tokens_join_back_into_their_text(french, text):
    assert french.detokenize(french.tokenize(text)) == text


@pytest.mark.parametrize(
    ("word", "following", "fitted"),
    [("je", "aime", "j'"), ("j'", "suis", "je"), ("le", "héros", "le"), ("si", "elle", "si"), ("ma", "amie", "mon")],
)
def test_a_word_fits_the_next_sound(french, word, following, fitted):
    assert french.smooth(word, following) == fitted


@pytest.mark.parametrize(
    ("lemma", "forms"),
    [
        ("appeler", "appelle appelons appellera appelé"),
        ("acheter", "achète achetez achèterais"),
        ("espérer", "espère espérons espérerai"),
        ("commencer", "commençons commencions commença"),
        ("manger", "mangeons mangions mangeant"),
        ("envoyer", "envoie envoyons enverra"),
        ("comprendre", "comprends comprennent compris comprises"),
        ("craindre", "crains craignons craignit craint"),
        ("recevoir", "reçois recevons reçoivent recevra reçue"),
        ("découvrir", "découvre découvres découvrit découverte"),
        ("devenir", "deviens deviendra devînmes devenue"),
        ("ralentir", "ralentis ralentissons"),
        ("être", "sommes étiez serait fut soyons été"),
        ("cheval", "chevaux"),
        ("heureux", "heureuse heureuses"),
        ("fatigué", "fatiguée fatigués"),
        ("blablateur", "blablateurs"),
    ],
)
def test_paradigms(french, lemma, forms):
    assert set(forms.split()) <= {form.text for form in french.paradigm(lemma).forms}


@given(
    st.sampled_from(["parler", "lever", "payer", "finir", "mettre", "boire", "pouvoir", "ouvrir", "vivre"]), st.data()
)
def test_every_conjugated_form_leads_back_to_its_verb(french, verb, data):
    form, tag = data.draw(st.sampled_from(conjugate(verb, french.lexicon.listed.__contains__)))
    assert form in french.lexicon.tables or (verb, tag) in [one[:2] for one in french.analyses(form)]
