"""From people's files to prepared exchanges."""

import json
import logging

import pytest
from hypothesis import given
from hypothesis import strategies as st

from concorde import ConcordeError, ReadOptions
from concorde.training.corpus import preparation
from concorde.training.corpus.masking import mask
from concorde.training.corpus.preparation import read_pairs

SRT = """1
00:00:01,000 --> 00:00:02,000
<i>Ты знаешь,</i>

2
00:00:02,500 --> 00:00:03,000
где мой зонт?

3
00:00:03,500 --> 00:00:05,000
[смеётся] В шкафу.

4
00:01:00,000 --> 00:01:02,000
- Идём?
- Иду.
"""


def exchanges(tmp_path, name, text, encoding="utf-8", **options):
    (path := tmp_path / name).write_text(text, encoding)
    return [pair.exchange[:2] for pair in read_pairs(path, "ru", ReadOptions(**options))]


def said(number, author, text, hour=10, **more):
    return {"id": number, "type": "message", "date": f"2024-05-01T{hour}:00:00", "from": author, "text": text, **more}


CHAT = [
    {"id": 1, "type": "service", "action": "phone_call"},
    said(2, "Аня", "привет"),
    said(3, "Аня", ["как ", {"type": "bold", "text": "дела"}, "?"]),
    said(4, "Борис", "Хорошо"),
    said(5, "Аня", "", photo="photo.jpg"),
    said(6, "Борис", "Красиво!"),
    said(7, "Аня", "Новости дня", forwarded_from="Канал"),
    said(8, "Борис", "дай номер", 20),
    said(9, "Аня", ["звони ", {"type": "phone", "text": "+7 999 123-45-67"}], 20),
    said(10, "Аня", "Я рада", 20, reply_to_message_id=4),
]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "Ответ;Вопрос\nВ шкафу.;Ты знаешь, где мой зонт?\n;Без ответа\nИду.;Идём?\n"),
        ("a.csv", "Клиент;Оператор\nТы знаешь, где мой зонт?;В шкафу.\nИдём?;Иду.\n"),
        ("a.txt", "Ты знаешь, где мой зонт?\nВ шкафу.\n\n- Идём? - Иду.\n"),
        ("OpenSubtitles.ru", "Ты знаешь, где мой зонт?\tВ шкафу.\nИдём?\tИду.\n"),
        ("a.srt", SRT),
        ("a.jsonl", '{"turns": ["Ты знаешь, где мой зонт?", "В шкафу."]}\n{"Question": "Идём?", "answer": "Иду."}'),
        (
            "a.jsonl",
            '{"messages": [{"role": "system", "content": "Будь краток"}, {"role": "assistant", "content": "Алло"}, '
            '{"role": "user", "content": "Ты знаешь,"}, {"role": "user", "content": [{"text": "где мой зонт?"}]}, '
            '{"role": "assistant", "content": null}, {"role": "assistant", "content": "В шкафу."}, '
            '{"role": "user", "content": "Идём?"}, {"role": "assistant", "content": "Иду."}]}',
        ),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1251"])
def test_every_format_gives_the_same_exchanges(tmp_path, name, text, encoding):
    assert exchanges(tmp_path, name, text, encoding) == [("Ты знаешь, где мой зонт?", "В шкафу."), ("Идём?", "Иду.")]


@pytest.mark.parametrize("export", [{"messages": CHAT}, {"chats": {"list": [{"messages": []}, {"messages": CHAT}]}}])
def test_a_telegram_export_is_read_masked_and_accounted_for(tmp_path, caplog, export):
    with caplog.at_level(logging.INFO, "concorde"):
        found = exchanges(tmp_path, "result.json", json.dumps(export))
    assert found == [("привет, как дела?", "Хорошо"), ("дай номер", "звони [телефон]"), ("Хорошо", "Я рада")]
    for part in ("kept 3", "1 service messages", "1 forwarded", "1 without text", "masked 1 phone numbers"):
        assert part in caplog.text


def test_one_speaker_can_be_picked_and_masking_turned_off(tmp_path):
    text = json.dumps({"messages": CHAT})
    found = exchanges(tmp_path, "result.json", text, speaker="аня", mask=False)
    assert [reply for _, reply in found] == ["звони +7 999 123-45-67", "Я рада"]
    with pytest.raises(ConcordeError, match="Аня, Борис"):
        exchanges(tmp_path, "result.json", text, speaker="Вера")


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("8(999)123-45-67 или 89991234567, дома 123-45-67", "[телефон] или [телефон], дома [телефон]"),
        ("+33 6 12 34 56 78", "[телефон]"),
        ("на 4276 1600 1234 5678 или 2200123456789012.", "на [карта] или [карта]."),
        ("пиши i.ivanov+1@example.com, иван@пример.рф.", "пиши [почта], [почта]."),
        ("2024-05-12 14:30, 12.05.2024 10:00, 1 000 000 000 руб., в 1941-1945, заказ 123456", None),
    ],
)
def test_masking(text, masked):
    assert mask(text, "ru") == (masked or text)


@given(st.lists(st.sampled_from(["", " ", "-", " ("]), min_size=3, max_size=3), st.integers(10**9, 10**10 - 1))
def test_no_digit_of_a_phone_number_is_left(gaps, number):
    digits = str(number)
    assert mask(f"тел. +7{gaps[0]}{digits[:3]}{gaps[1]}{digits[3:6]}{gaps[2]}{digits[6:]}!", "ru") == "тел. [телефон]!"


def test_preparation_is_the_same_in_parallel_and_is_cached_until_the_file_changes(tmp_path, monkeypatch, caplog):
    text = "".join(f"вопрос {i % 50}\tответ {i % 50}\n" for i in range(60))
    alone = exchanges(tmp_path, "a.txt", text)
    monkeypatch.setattr(preparation, "CHUNK", 5)
    assert exchanges(tmp_path, "b.txt", text) == alone
    assert len(alone) == 50
    with monkeypatch.context() as patch, caplog.at_level(logging.INFO, "concorde"):
        patch.setattr(preparation, "screen", None)
        assert exchanges(tmp_path, "b.txt", text) == alone
    assert "dropped 10 repeated (from the cache)" in caplog.text
    assert exchanges(tmp_path, "b.txt", "да\tнет") == [("да", "нет")]
