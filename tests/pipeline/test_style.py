"""Gender, ты and вы, and tense: set by hand, by a persona, and by what the user says."""

import pytest

import concorde
from concorde import Chatbot, ConcordeError, Conversation, Style, Turn
from concorde.pipeline.candidates import Proposal
from concorde.pipeline.exemplars.exchanges import Exchange
from concorde.pipeline.exemplars.store import Match

SHE, TO_HER, FORMAL = Style("feminine"), Style(listener_gender="feminine"), Style(address="formal")


@pytest.mark.parametrize(
    ("line", "style", "text"),
    [
        ("я рад", SHE, "Я рада"),
        ("я устать и хотеть спать", SHE | Style(tense="past"), "Я устала и хотела спать"),
        ("Я {рад}, что ты {прийти}", Style("masculine", "feminine", tense="past"), "Я рад, что ты пришла"),
        ("ты знать , где твой книга ?", FORMAL, "Вы знаете, где ваша книга?"),
        ("вы устать ?", Style.parse(None, "f", "ты", "past"), "Ты устала?"),
        ("я ходить гулять", Style(tense="future"), "Я буду ходить гулять"),
        ("мы купить два билет", Style(tense="future"), "Мы купим два билета"),
        ("я быть читать", Style(tense="present"), "Я читаю"),
        ("она читать книга", Style("masculine", tense="past"), "Она читала книгу"),
    ],
)
def test_a_style_holds_for_the_whole_line(inflector, line, style, text):
    assert inflector.agree(line, style=style) == text


def test_a_style_never_touches_a_templates_fixed_words(inflector):
    assert inflector.agree("Я рад. Я {готов}.", style=SHE) == "Я рад. Я готова."


@pytest.mark.parametrize(
    ("message", "reply", "style", "text"),
    [
        ("привет", "Рад тебя видеть! Я уже соскучился.", SHE, "Рада тебя видеть! Я уже соскучилась."),
        ("устал?", "Нет, рад продолжить разговор.", SHE, "Нет, рада продолжить разговор."),
        ("а в риме бывал", "Не бывал. Мир и правда велик.", SHE, "Не бывала. Мир и правда велик."),
        ("обжёгся", "Выпей воды и дай супу остыть.", FORMAL, "Выпейте воды и дайте супу остыть."),
        ("кто ты", "Я программа, и довольно скромная.", SHE, "Я программа, и довольно скромная."),
        ("я устал", "Понял. Долго работал? Отдохни.", TO_HER, "Понял. Долго работала? Отдохни."),
        ("я устал", "Понял. Долго работал? Отдохни.", FORMAL | SHE, "Поняла. Долго работали? Отдохните."),
        ("купил фильм", "Фильм понравился? Сам выбирал?", TO_HER, "Фильм понравился? Сама выбирала?"),
        ("кот пропал", "Давно пропал? Ты, наверное, расстроен.", TO_HER, "Давно пропал? Ты, наверное, расстроена."),
        ("привет", "Здравствуй! Как твои дела? Ты прав.", FORMAL, "Здравствуйте! Как ваши дела? Вы правы."),
        (
            "дождь",
            "Ничего не поделаешь. Читал «Я любил тебя»?",
            FORMAL | SHE,
            "Ничего не поделаешь. Читали «Я любил тебя»?",
        ),
        ("а вы кто", "Расскажите, что вам нужно.", Style(address="informal"), "Расскажи, что тебе нужно."),
        ("есть друг", "Давно вы знакомы?", Style(address="informal"), "Давно вы знакомы?"),
    ],
)
def test_a_stored_reply_changes_only_what_the_style_demands(chatbot, message, reply, style, text):
    match = Match(Exchange(message, reply, "", opens=True), 1, 1)
    proposal = Proposal("copied", chatbot.reader.read(reply).folded, chatbot.reader.read(message), match, reply)
    assert chatbot.inflector.texts([chatbot.wording.line(proposal, style)]) == [text]


@pytest.mark.parametrize(
    ("message", "gender", "address"),
    [
        ("я устала", "feminine", None),
        ("купила новый телефон", "feminine", None),
        ("Меня зовут Ольга, а тебя?", "feminine", "informal"),
        ("я был дома, расскажите анекдот", "masculine", "formal"),
        ("Здравствуйте", None, "formal"),
        ("извините, весь день работала как лошадь", "feminine", "formal"),
        ("рад что ты пришла", "masculine", "informal"),
        ("Дождь испортил прогулку", None, None),
        ("мама купила торт", None, None),
        ("у меня заболела кошка", None, None),
        ("Она сказала: «я устала»", None, None),
        ("ты устала?", None, "informal"),
        ("давайте на ты", None, "informal"),
    ],
)
def test_what_a_message_shows_about_its_writer(chatbot, message, gender, address):
    assert chatbot.answer([message])[0].style == Style("masculine", gender, address)


def test_gender_and_address_last_beyond_the_remembered_turns(chatbot):
    talk = Conversation(chatbot)
    talk.say("Здравствуйте, я сегодня устала")
    for _ in range(25):
        answer = talk.say("👍")
    assert answer.style == Style("masculine", "feminine", "formal")
    told = [Turn("я устала, а вы?", "Нет."), *[Turn("да", "Да.")] * 30]
    assert chatbot.answer(["пока"], [told])[0].style == answer.style
    talk.reset()
    assert talk.say("👍").style == Style("masculine")


def test_a_reply_that_needs_no_gender_is_preferred_until_it_is_known(chatbot, monkeypatch):
    replies = [Exchange("я устал", reply, "я устать", opens=True) for reply in ("Ты много работал?", "Много дел?")]
    matches = [Match(one, near, near) for one, near in zip(replies, (0.95, 0.85), strict=True)]
    monkeypatch.setattr(chatbot.exemplars, "nearest", lambda queries, count: [matches] * len(queries))
    monkeypatch.setattr(chatbot, "ranking", type(chatbot.ranking)(weights={"word_match": 3}))
    assert [chatbot.reply(message) for message in ("нет сил", "я устала")] == ["Много дел?", "Ты много работала?"]


def test_a_persona_is_a_setting_of_the_model_folder(tmp_path):
    alice = Chatbot.load(concorde.train("chatbot", [], tmp_path / "alice", name="Алиса", gender="f"))
    assert "Алиса" in alice.reply("Как тебя зовут?")
    line = alice.wording.written("Я рад. Не совсем понял. Поговори с Конкордом.", alice.persona.style)
    assert alice.inflector.texts([line]) == ["Я рада. Не совсем поняла. Поговори с Алисой."]


def test_a_wrong_setting_lists_the_right_ones():
    with pytest.raises(ConcordeError, match="past, present, future"):
        Style.parse(tense="perfect")
