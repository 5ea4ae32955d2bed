"""The assessor's page."""

import json
import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By

from concorde.bot.study import admin
from concorde.bot.study.sources import Entrant
from concorde.bot.study.votes import read_votes
from tests.support.commands import free_port, lines, wait_for
from tests.support.studies import LABELS, invite, make_study, read_page, server_process


def votes_of(database):
    return database.transact(lambda connection: read_votes(connection, admin.find(connection, "trial")))


@pytest.fixture
def browser(tmp_path):
    if not (shutil.which("chromium") and shutil.which("chromedriver")):
        pytest.skip("needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    quiet = [
        "disable-background-networking",
        "disable-component-update",
        "disable-sync",
        "disable-quic",
        "no-first-run",
    ]
    for flag in ["headless", "disable-gpu", "host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", *quiet]:
        options.add_argument(f"--{flag}")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver


def test_a_study_from_start_to_report_in_a_browser(browser, sqlite_url, tmp_path):
    for name, word in {"questions": "вопрос", **LABELS}.items():
        (tmp_path / name).write_text("".join(f"{word} ответ {i}\n" for i in range(4)), "utf-8")
    port, db = free_port(), ("--db", sqlite_url)
    systems = [part for label in ("zebra", "walrus") for part in ("--system", f"{label}={tmp_path / label}")]
    lines("study", "create", "trial", "--questions", tmp_path / "questions", *systems, *db)
    link = lines("study", "invite", "trial", "--base-url", f"http://127.0.0.1:{port}", *db)[0]

    def shows(text):
        wait_for(
            lambda: browser.execute_script(
                "return document.readyState == 'complete' && document.body.innerText.includes(arguments[0])", text
            ),
            20,
        )

    def good_button():
        return browser.find_element(By.CSS_SELECTOR, f"[value={read_page(browser.page_source)[1]}]")

    def press(key):
        webdriver.ActionChains(browser).send_keys(key).perform()

    with server_process(sqlite_url, port):
        browser.get(f"{link}?lang=en")
        browser.find_element(By.NAME, "comment").send_keys("1 раз")  # typing a shortcut's key is not a vote
        webdriver.ActionChains(browser).double_click(good_button()).perform()
        shows("1 of 4")
        press("4")
        shows("2 of 4")
        press("0")
        shows("1 of 4")
        press(good_button().get_attribute("aria-keyshortcuts")[0])
        shows("2 of 4")
        browser.execute_cdp_cmd(
            "Emulation.setDeviceMetricsOverride", {"width": 360, "height": 640, "deviceScaleFactor": 1, "mobile": True}
        )
        browser.get(f"{link}?lang=ru")
        shows("Оценено 2 из 4")
        assert browser.execute_script("return document.documentElement.scrollWidth") <= 360
        good_button().click()
        shows("3 из 4")
        press("3")
        shows("Спасибо")

        browser.get(f"http://127.0.0.1:{port}/")
        browser.find_element(By.ID, "stages").click()
        browser.find_element(By.ID, "message").send_keys("<i>ну</i> как тебя зовут?\n")
        for text in ("<i>ну</i>", "Конкорд", "как ты звать", "backward"):
            shows(text)
        assert not [entry for entry in browser.get_log("browser") if entry["level"] == "SEVERE"]
    (result,) = json.loads("".join(lines("study", "report", "trial", "--json", *db)))["comparisons"]
    assert [result[name] for name in ("a", "wins_a", "wins_b", "ties", "neither", "p_value")] == [
        "zebra",
        3,
        0,
        1,
        0,
        0.25,
    ]
    assert ["1 раз"] in [pair["comments"] for pair in result["most_won"]]


def test_the_page_names_no_system_and_escapes_text(site, sqlite):
    entrants = [Entrant("zebra", "", ["<script>Люблю</script> <3."]), Entrant("walrus", "", [""])]
    sqlite.transact(admin.create, "okapi", admin.Design(choices=("left", "right")), ["<b>Кто?"], entrants)
    page = site.get(f"/s/{invite(sqlite, study='okapi')}", headers={"Accept-Language": "de, en-GB;q=0.8"})
    for hidden in ("zebra", "walrus", "okapi", "<script>л", "<b>", 'value="tie"', 'value="neither"'):
        assert hidden not in page.text + str(page.headers)
    for shown in ("&lt;script&gt;люблю&lt;/script&gt; &lt;3<", "(no reply)", "&lt;b&gt;Кто?"):
        assert shown in page.text
    assert site.post(page.url, data={"ballot": read_page(page.text)[0], "choice": "tie"}).status_code == 400


def test_two_tabs_count_once_and_the_time_is_logged(site, sqlite):
    make_study(sqlite)
    link = f"/s/{invite(sqlite)}"
    (key, _), (same, _) = (read_page(site.get(link).text) for _ in range(2))
    time.sleep(0.1)
    assert "Оценено 1 из 4" in site.post(link, data={"ballot": key, "choice": "left"}).text
    assert "уже оценили" in site.post(link, data={"ballot": same, "choice": "right"}).text
    (vote,) = votes_of(sqlite)
    assert vote.choice == "left"
    assert vote.seconds >= 0.1


def test_a_wrong_or_revoked_link_opens_nothing_and_no_link_is_stored(site, sqlite, tmp_path):
    make_study(sqlite)
    token = invite(sqlite, "Анна")
    key, _ = read_page(site.get(f"/s/{token}").text)
    assert not any(token.encode() in file.read_bytes() for file in tmp_path.iterdir())
    sqlite.transact(admin.revoke, "trial", "Анна")
    assert site.post(f"/s/{token}", data={"ballot": key, "choice": "left"}).status_code == 404
    assert {site.get(path).status_code for path in (f"/s/{token}", "/s/1", "/s/", "/docs", "/openapi.json")} == {404}
    assert votes_of(sqlite) == []


def test_fifty_assessors_at_once_lose_and_double_no_vote_across_a_restart(database, any_database_url):
    make_study(database, questions=100, votes_per_pair=3)
    port, confirmed = free_port(), []
    links = {f"a{i}": f"http://127.0.0.1:{port}/s/{invite(database, f'a{i}')}" for i in range(50)}

    def insist(method, link, **data):
        for _ in range(600):
            try:
                return client.request(method, link, data=data or None).raise_for_status().text
            except httpx.TransportError:
                time.sleep(0.2)
        raise TimeoutError

    def judge(name):
        page = insist("GET", links[name])
        while ballot := read_page(page):
            page = insist("POST", links[name], ballot=ballot[0], choice=ballot[1], comment=ballot[0])
            insist("POST", links[name], ballot=ballot[0], choice="neither")  # a second click
            confirmed.append((name, ballot[0]))

    with httpx.Client(follow_redirects=True, timeout=60) as client, ThreadPoolExecutor(50) as pool:
        with server_process(any_database_url, port):
            work = [pool.submit(judge, name) for name in links]
            wait_for(lambda: len(confirmed) >= 60)
        assert len(confirmed) < 300
        with server_process(any_database_url, port):
            for one in work:
                one.result()
    votes = votes_of(database)
    assert sorted((vote.assessor, vote.comment) for vote in votes) == sorted(confirmed)
    assert sorted(vote.question for vote in votes) == sorted([f"Вопрос {i}?" for i in range(100)] * 3)
    assert {vote.winner for vote in votes} == {"zebra"}
