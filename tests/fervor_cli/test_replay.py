from tests.support.command import fervor


def replay(stream, content, *options):
    settings = stream.settings
    place = ["--broker", settings.broker, "--reviews-topic", settings.reviews_topic]
    return fervor("replay", "-", *place, "--group", settings.group, *options, input=content)


def test_reviews_are_published_oldest_first(stream):
    rows = [f"r{day};Acme;{day}/03/2024;8/10;Day {day}\n" for day in range(20, 10, -1)]
    result = replay(stream, "id;brand;date;rating;review\n" + "".join(rows), "--rate", 500)
    assert "Published 10 review(s)" in result.stderr
    messages = stream.messages(stream.settings.reviews_topic)
    for partition in {message.partition() for message in messages}:
        values = [message.value() for message in messages if message.partition() == partition]
        assert values == sorted(values)
    reviews = sorted(stream.read(stream.settings.reviews_topic), key=lambda review: review["id"])
    assert reviews == [
        {"text": f"Day {day}", "id": f"r{day}", "brand": "Acme", "rating": 4}
        | {"time": f"2024-03-{day}T00:00:00+00:00"}
        for day in range(11, 21)
    ]


def test_nothing_is_published_from_a_file_that_is_refused(stream):
    result = replay(stream, "date,text\n2024-03-05,Good\n01/02/2024,Bad\n")
    assert result.exit_code == 1
    assert "--day-first" in result.stderr
    assert stream.messages(stream.settings.reviews_topic) == []


def test_a_review_in_two_exports_has_one_id(stream):
    assert "--brand NAME" in replay(stream, "date,text\n2024-03-05,Bad\n,Undated\n").stderr
    assert "--brand" not in replay(stream, "date,text\n2024-03-05,Bad\n", "--brand", "Acme").stderr
    replay(stream, "date,text\n2024-03-04,Good\n2024-03-05,Bad\n", "--brand", "Acme")
    ids = [review.get("id") for review in stream.read(stream.settings.reviews_topic)]
    assert (len(ids), len(set(ids)), ids.count(None)) == (5, 4, 1)
