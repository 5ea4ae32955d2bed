"""The API, through OpenAI's own client, and who may reach it."""

import openai
import pytest

from concorde.bot.listening import LARGEST_REQUEST
from concorde.bot.web.access import Gate
from tests.support.studies import invite, make_study

HELLO = [{"role": "user", "content": "привет"}]


def client_of(site, key="unused"):
    return openai.OpenAI(base_url=str(site.base_url.join("/v1")), api_key=key, max_retries=0)


def test_a_conversation(site, chatbot):
    create = client_of(site).chat.completions.create
    first = create(model="gpt-4o", messages=[{"role": "system", "content": "Be kind."}, *HELLO], temperature=0.7)
    assert (first.choices[0].message.content, first.choices[0].finish_reason) == (chatbot.reply("привет"), "stop")
    assert first.usage.total_tokens == first.usage.prompt_tokens + first.usage.completion_tokens
    again = {"role": "user", "content": [{"type": "text", "text": "привет"}]}
    second = create(model="concorde", messages=[*HELLO, first.choices[0].message, again])
    assert second.choices[0].message.content != first.choices[0].message.content


def test_streaming_and_choosing_a_system(site, chatbot):
    client = client_of(site)
    assert {"concorde", "paper"} <= {model.id for model in client.models.list()}
    *chunks, last = client.chat.completions.create(
        model="paper", messages=HELLO, stream=True, stream_options={"include_usage": True}
    )
    assert (
        "".join(chunk.choices[0].delta.content or "" for chunk in chunks)
        == chatbot.answer(["привет"], system="paper")[0].reply
    )
    assert chunks[-1].choices[0].finish_reason == "stop"
    assert last.usage.prompt_tokens == 1


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ({"messages": []}, "must be the user's"),
        ({"messages": [{"role": "user", "content": [{"type": "image_url", "image_url": {"url": "a.png"}}]}]}, "text"),
        ({"messages": HELLO, "n": 2}, "n: "),
        ({"messages": [{"role": "user", "content": "а" * 40_000}]}, "32,768 characters"),
    ],
)
def test_a_bad_request_is_explained(site, more, cause):
    with pytest.raises(openai.APIStatusError, match=cause):
        client_of(site).chat.completions.create(model="concorde", **more)


@pytest.mark.parametrize("path", ["/v1/chat/completions", "/s/anything"])
def test_requests_have_a_size_limit_whether_or_not_they_announce_it(site, path):
    body = b" " * (LARGEST_REQUEST + 1)
    assert [site.post(path, content=content).status_code for content in (body, iter([body]))] == [413, 413]


def test_with_a_key_everyone_needs_it_but_assessors(start_site, sqlite):
    site = start_site(Gate("0.0.0.0", "sesame"))
    with pytest.raises(openai.AuthenticationError):
        client_of(site, "wrong").models.list()
    assert client_of(site, "sesame").chat.completions.create(model="concorde", messages=HELLO).choices
    assert [site.get("/", auth=auth).status_code for auth in (None, ("", "wrong"), ("anyone", "sesame"))] == [
        401,
        401,
        200,
    ]
    make_study(sqlite)
    assert site.get(f"/s/{invite(sqlite)}").status_code == 200


@pytest.mark.parametrize(
    ("host", "headers", "status"),
    [
        ("127.0.0.1", {}, 200),
        ("127.0.0.1", {"Host": "localhost:8000"}, 200),
        ("0.0.0.0", {}, 401),
        ("127.0.0.1", {"Host": "rebound.example"}, 401),
        ("127.0.0.1", {"X-Forwarded-For": "203.0.113.7"}, 401),
    ],
)
def test_without_a_key_only_this_machine_gets_in(start_site, host, headers, status):
    site = start_site(Gate(host))
    assert site.get("/", headers=headers).status_code == status
    assert site.post("/v1/chat/completions", json={"messages": HELLO}, headers=headers).status_code == status


def test_agreement_over_http(site):
    template = {"text": "У вас {n} {новый} {сообщение} от {who}", "values": {"n": 21, "who": "Анна Петрова"}}
    assert site.post("/v1/agree", json=template).json() == {"text": "У вас 21 новое сообщение от Анны Петровой"}
    found = site.post("/v1/agree", json={"text": "я рад", "speaker_gender": "feminine", "n_best": 2}).json()
    assert found["text"] == found["readings"][0]["text"] == "Я рада"
    assert site.post("/v1/predict", json={"words": "Я иду в", "lemma": "школа"}).json()["forms"][0]["text"] == "школу"


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({"text": "от {Анна"}, 400, "unmatched brace"),
        ({"text": "я", "tense": "soon"}, 400, "past, present, future"),
        ({"text": "я", "gender": "f"}, 400, "gender"),
        ({"text": "{a}" * 1000, "values": {"a": "кот " * 1000}}, 413, "values"),
    ],
)
def test_a_bad_request_for_agreement_is_named(site, body, status, cause):
    response = site.post("/v1/agree", json=body)
    assert response.status_code == status
    assert cause in response.json()["error"]["message"]
