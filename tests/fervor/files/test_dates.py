from datetime import date, datetime

import pytest
from babel.dates import format_date, format_datetime
from hypothesis import given, settings
from hypothesis import strategies as st

from fervor.files.dates import LANGUAGES, month_names, parse_time


@pytest.mark.parametrize(
    "value",
    [
        *("2024-03-15T10:30:00Z", "2024-03-15 10:30", "2024-03-15T05:30:00-05:00"),
        *(1710498600, 1710498600000, "1710498600.0", "15/03/2024 10:30", "3/15/24 10:30 AM"),
        *("15 Mar 2024 10:30", "Fri, 15 Mar 2024 11:30:00 GMT+0100", "2024/03/15 05:30 EST"),
        *("Reviewed in India on 15 March 2024 at 10:30", "2024-03-15 19:30 JST", "20240315103000"),
        *("Fri Mar 15 10:30:00 +0000 2024", "Fri Mar 15 03:30:00 PDT 2024", "15.03.2024 10.30"),
        *("Fri Mar 15 2024 11:30:00 GMT+0100 (Central European Standard Time)", "15-MAR-24 10:30"),
        *("15. März 2024 um 10:30 Uhr", "ven. 15 mars 2024 à 10 h 30", "15 Mrz 2024 11:30 MEZ"),
        *("15 de marzo de 2024, 10:30 a. m.", "10:30 am on March 15th, 2024", "15. 3. 2024 10:30"),
        *("2024-03-15 11:30 Europe/Berlin", "2024-03-15T11:30:00+01:00[Europe/Paris]"),
        *("2024年3月15日 午後7:30 JST", "March 15, 2024, 4 PM +05:30", "2024-03-15 10:30:00.0 UTC"),
        *(
            "15/Mar/2024:10:30:00 +0000",
            "Mar 15, 2024, 10:30\u202fAM",
            "2024-03-15 10:30:00 +0000 UTC",
        ),
    ],
)
def test_one_instant_however_written(value):
    assert parse_time(value).timestamp() == 1710498600


@pytest.mark.parametrize(
    "value",
    [
        *("01/02/2024", "3 months ago", "10:30", "", 5, None, True, "2024-13-45", "March 2024"),
        *("7 Brumaire 2025", "15 Mar 2024 10:30 +2500", "15 Mar 2024 10:30 IST", "5 March 10 AM"),
        *("15 Mar 2024 10:30 Pacific Time", "15 Mar 2024, edited 17 Mar 2024", "31 February 2024"),
        *(
            "15 Mar 2024 10:30 No/Where",
            "15 Mar 2024 25:00",
            "Mar 5 10:30",
            "version 1.2.2024.7",
            "0001-01-01T00:00:00Z",
        ),
    ],
)
def test_a_time_is_not_guessed(value):
    assert parse_time(value) is None


@pytest.mark.parametrize("language", [*LANGUAGES.split(), "ja", "zh", "ko"])
def test_every_month_of_a_language(language):
    for month in range(1, 13):
        day = date(2025, month, 7)
        for form in ("long", "full", "medium"):
            written = format_date(day, form, language)
            assert parse_time(written, day_first=True).date() == day, written


@pytest.mark.parametrize("language", LANGUAGES.split())
def test_a_clock_time_is_right_or_absent(language):
    when = datetime(2025, 3, 17, 21, 5, 9)
    for form in ("short", "medium", "long"):
        found = parse_time(written := format_datetime(when, form, locale=language))
        assert found is None or (found.month, found.hour, found.minute) == (3, 21, 5), written


def test_no_name_is_two_months():
    meanings = {pair for language in LANGUAGES.split() for pair in month_names(language).items()}
    assert len(meanings) == len(dict(meanings))


def test_a_weekday_is_no_month():
    assert parse_time("mar. 5 nov. 2024").month == 11


@settings(max_examples=300)
@given(st.one_of(st.text("0123456789/-.:+ TZMarch²", max_size=25), st.floats(), st.integers()))
def test_no_value_raises(value):
    assert parse_time(value) is None or parse_time(value).isoformat()
