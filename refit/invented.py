"""Invented tables with no fault, for what the corpus lacks. A maker draws one row.

Those in `TIDY` hold valid exceptions that tempt a generator. Those in `REGULAR` hold none, and are
there to have errors injected.
"""

from datetime import date, timedelta
from functools import lru_cache
from random import Random

from scrubgym.detect.lexicon import surprisal
from scrubgym.table import Table

TIDY, REGULAR = {}, {}
_SYLLABLES = [a + b for a in "bdfgklmnprstvz" for b in ("a", "el", "in", "or", "u", "es")]


def word(*key):
    """The same invented name for the same key."""
    return "".join(Random(str(key)).choices(_SYLLABLES, k=3)).title()


def amount(low, high, *key):
    return round(Random(str(key)).uniform(low, high), 2)


def day(number, form="%Y-%m-%d"):
    return (date(2022, 1, 1) + timedelta(number)).strftime(form)


def draw(maker, rows, seed=0):
    rng = Random(seed)
    drawn = [maker(rng, row, rows) for row in range(rows)]
    text = {float: "{:.2f}".format, type(None): lambda _: None}
    return Table.of(
        {name: [text.get(type(r[name]), str)(r[name]) for r in drawn] for name in drawn[0]}
    )


def tidy(maker):
    TIDY[maker.__name__] = maker
    return maker


def regular(maker):
    REGULAR[maker.__name__] = maker
    return maker


@tidy
def towns_of_one_name(rng, row, rows):
    town = rng.randrange(rows // 8)
    name = word("town", town - 1 if town % 9 == 1 else town)
    return {"id": row, "town": name, "state": word("state", town % 7), "zip": 10000 + 37 * town}


@tidy
def prices_that_rise(rng, row, rows):
    item, when = rng.randrange(12), rng.randrange(365)
    price = amount(3, 90, item, when > 200 + 12 * item)
    return {"sold": day(when, "%d/%m/%Y"), "item": word(item), "price": price}


@tidy
def staff_who_move(rng, row, rows):
    staff = rows // 12
    person, month = row % staff, row // staff
    moved = person % 5 == 0 and month >= 8 + person % 4
    return {
        "month": day(31 * month, "%Y-%m"),
        "person": word(person),
        "team": word("team", (person + moved) % 6),
        "grade": 1 + person % 4 + (person % 7 == 0 and month > 10),
    }


@tidy
def customers_who_marry(rng, row, rows):
    person = rng.randrange(rows // 10)
    name = word(person, person % 6 == 0 and row > 0.8 * rows)
    return {"order": f"A{row:05}", "customer": 500 + person, "surname": name}


@tidy
def usual_payment(rng, row, rows):
    person, ways = rng.randrange(rows // 15), ("card", "cash", "transfer", "voucher")
    way = ways[person % 4] if rng.random() < 0.85 else rng.choice(ways)
    return {"id": row, "customer": word(person), "paid by": way, "sum": rng.uniform(5, 200)}


@tidy
def wholesale_prices(rng, row, rows):
    item, trade = rng.randrange(10), rng.random() < 0.06
    price = amount(5, 80, item) * (0.8 if trade else 1)
    return {"item": word(item), "channel": "trade" if trade else "shop", "price": price}


@tidy
def rare_outcomes(rng, row, rows):
    return {
        "machine": word(rng.randrange(8)),
        "shift": rng.choice(("early", "late", "night")),
        "result": "fail" if rng.random() < 0.03 else "pass",
        "rework": rng.choices("012", (95, 4, 1))[0],
    }


@tidy
def survey(rng, row, rows):
    mood = rng.uniform(1, 5)
    return {f"q{n}": min(max(round(rng.gauss(mood, 0.4)), 1), 5) for n in range(8)}


@tidy
def party_votes(rng, row, rows):
    bill, member = divmod(row, 12)
    line = ("Yea", "Nay")[bill % 3 == 0]
    rebel = rng.random() < (0.4 if member < 2 else 0.01)
    vote = rng.choice(("Yea", "Nay", "Absent")) if rebel else line
    return {"bill": f"HR{bill}", "title": word(bill), "member": word("m", member), "vote": vote}


@tidy
def shops_that_undercut(rng, row, rows):
    item, shop = divmod(row, 6)
    price = amount(5, 300, item) * (rng.uniform(0.8, 0.97) if shop < 2 and item % 3 else 1)
    return {"item": word(item), "brand": word(item % 9), "shop": word("s", shop), "price": price}


@tidy
def discounts(rng, row, rows):
    price, count = round(rng.uniform(4, 120), 2), rng.randint(1, 8)
    total = price * count
    if rng.random() < 0.06:
        total = rng.choice((total * 0.9, total - 5, total - 10, total / 2, 0.0, -total))
    return {"id": row, "price": price, "qty": count, "total": total}


@tidy
def totals_with_a_hidden_part(rng, row, rows):
    men, women = rng.randint(40, 900), rng.randint(40, 900)
    other = rng.randint(1, 12) * (rng.random() < 0.1)
    return {"school": word(row), "men": men, "women": women, "all": men + women + other}


@tidy
def rounded_parts(rng, row, rows):
    parts = [rng.uniform(10, 400) for _ in range(3)]
    return dict(zip("abc", map(round, parts), strict=True)) | {"total": round(sum(parts))}


@tidy
def unpaid_invoices(rng, row, rows):
    net, paid = round(rng.uniform(50, 900), 2), rng.random() < 0.85
    tax = round(net * rng.choice((0.07, 0.19)), 2)
    client = rng.randrange(10)
    return {
        "client": word(client),
        "net": net,
        "tax": tax,
        "status": "paid" if paid else "open",
        "received": net + tax if paid else None,
        "bank": word("bank", client) if paid else None,
    }


@tidy
def return_flights(rng, row, rows):
    ends = [rng.choice(("Lisbon", "Porto")), word(rng.randrange(12))]
    start, end = reversed(ends) if rng.random() < 0.08 else ends
    return {"id": row, "from": start, "to": end}


@tidy
def league(rng, row, rows):
    home, away = rng.sample(range(14), 2)
    return {"home": word(home), "away": word(away), "for": row % 4, "against": rng.randrange(4)}


@tidy
def ledger(rng, row, rows):
    sums = [f"{rng.uniform(3, 900):.2f}", "0"]
    debit, credit = reversed(sums) if rng.random() < 0.07 else sums
    return {"day": day(row // 3), "debit": debit, "credit": credit}


@tidy
def optional_variants(rng, row, rows):
    colours = ("Red", "Blue", "Green", "White")
    name = word(row) + (f" {rng.choice(colours)}" if rng.random() < 0.3 else "")
    return {"name": name, "colour": None if rng.random() < 0.15 else rng.choice(colours)}


@tidy
def repeated_fares(rng, row, rows):
    ride = rng.randrange(5)
    return {"day": day(row // 4), "what": word(ride), "fare": amount(1, 9, ride)}


@tidy
def receipts(rng, row, rows):
    line = row - (row % 37 == 1)
    return {"day": day(line // 9), "item": word(line), "cost": amount(1, 30, line)}


@tidy
def daily_rows_at_midnight(rng, row, rows):
    line = row - (row % 41 == 1)
    return {"at": day(line, "%m/%d/%Y 12:00:00 AM"), "count": line % 3, "site": "North"}


@tidy
def versions_of_a_name(rng, row, rows):
    group = rng.randrange(rows // 10)
    kind = rng.choices(("", " Jr", " II"), (86, 7, 7))[0]
    return {"household": 7000 + group, "name": word(group) + kind, "age": rng.randint(1, 90)}


@tidy
def nicknames_in_addresses(rng, row, rows):
    first, last = word("f", rng.randrange(40)), word("l", row)
    user = f"{first}.{last}".lower()
    if rng.random() < 0.06:
        user = rng.choice((f"{user}2", f"{first[:3]}.{last}".lower(), word("x", row).lower()))
    middle = f" {rng.choice('ABJM')}." * (rng.random() < 0.05)
    name = f"{first}{middle} {last}"
    return {"first": first, "last": last, "name": name, "email": f"{user}@example.org"}


@tidy
def delivery_addresses(rng, row, rows):
    home = word(rng.randrange(rows // 3))
    away = word(rng.randrange(rows // 3)) if rng.random() < 0.05 else home
    return {"id": row, "bill to": home, "ship to": away}


@tidy
def sensors_that_stick(rng, row, rows):
    return {"minute": row, "level": row // 23, "valve": word((row + 2) // 46), "flow": row // 11}


@tidy
def usual_van_and_route(rng, row, rows):
    driver = rng.randrange(15)
    van = driver if rng.random() < 0.88 else rng.randrange(15)
    route = driver if rng.random() < 0.88 else rng.randrange(15)
    return {
        "day": day(row // 9),
        "driver": word(driver),
        "van": f"V-{van}",
        "route": word("r", route),
    }


@tidy
def open_invoices(rng, row, rows):
    net = round(rng.uniform(50, 900), 2)
    tax = round(net * rng.choice((0.07, 0.19)), 2)
    paid = rng.choices((net + tax, net / 2, None), (88, 2, 10))[0]
    return {"net": net, "tax": tax, "gross": net + tax, "paid": paid}


@tidy
def a_manager_above_the_teams(rng, row, rows):
    team = rng.randrange(6)
    return {"id": row, "team": word(team), "manager": word("m", rng.random() < 0.02 or team + 2)}


@tidy
def sizes_at_one_price(rng, row, rows):
    item = rng.randrange(8)
    price = amount(5, 60, item // 2) * (0.8 if rng.random() < 0.02 else 1)
    return {"item": f"{word(item // 2)} {'SM'[item % 2]}", "price": price}


_SURNAMES = (
    "Adams Bennett Carter Clark Collins Edwards Evans Fischer Foster Gibson Hansen Harris Jensen "
    "Kelly Larson Lewis Martin Meyer Morgan Murray Nelson Olson Parker Peterson Phillips Reed "
    "Russell Stewart Thompson Turner Walker Ward Watson Webb Wood"
)
_WORDS = (
    "Apple Basket Candle Dental Engine Forest Garden Harbour Island Jacket Kitchen Leather Market "
    "Nursery Office Planning Quarry River Silver Timber Valley Winter Catering Mining Printing"
)


_PLACES = (
    *("Madrid", "Vienna", "Los Angeles", "Toronto", "Antwerp", "São Paulo", "Kraków", "Glasgow"),
    *("Nairobi", "Cape Town", "Helsinki", "Osaka"),
)
_AISLES = ("Home & Garden", "Frozen Food", "Sports", "Baby Care", "Hardware", "Health & Beauty")
_CHORES = (
    "inspect replace repair clean order deliver schedule measure install remove",
    "damaged temporary electrical original outdoor additional emergency wooden leaking",
    "equipment shelves entrance ceiling furniture container documents elevator windows machinery",
)


def _spelt_otherwise(rng, name):
    """Another family's spelling: Clarke, Philips, Hanson, Webbs."""
    at = rng.randrange(1, len(name))
    if name[at] in "aeiou":
        return name[:at] + rng.choice("aeiou") + name[at + 1 :]
    if name[at] == name[at - 1]:
        return name[:at] + name[at + 1 :]
    may_double = name[at] in "lmnrst" and name[at - 1] in "aeiou"
    doubled = [name[:at] + name[at] + name[at:]] * may_double
    return rng.choice((f"{name}e", f"{name}s", *doubled))


@tidy
def surnames(rng, row, rows):
    name = rng.choice(_SURNAMES.split())
    return {"id": row, "surname": _spelt_otherwise(rng, name) if rng.random() < 0.02 else name}


@tidy
def namesakes(rng, row, rows):
    person = rng.randrange(rows // 5)
    has_twin = person % 11 == 1 and rng.random() < 0.3
    return {
        "session": row % 9,
        "surname": word(person),
        "second name": None if has_twin or person % 7 == 0 else word("second", person),
        "district": 1 + Random(person + has_twin * rows).randrange(40),
    }


@tidy
def equal_takings(rng, row, rows):
    show = rng.randrange(rows // 2)
    is_another = rng.random() < 0.02
    total = 1000 * Random(show).randrange(500, 90_000)
    return {"title": word(row), "total": total, "abroad": None if is_another else total // 3}


@tidy
def branches(rng, row, rows):
    firm = rng.randrange(4 + rows // 25)
    town = firm if rng.random() > 1.5 / rows else rng.randrange(9)
    return {"firm": word(firm), "town": word("town", town % 6), "wage": rng.randrange(20, 900)}


@tidy
def paid_abroad(rng, row, rows):
    town = rng.randrange(7)
    currency = ("EUR", "USD", "CHF")[town % 3 if rng.random() > 1.5 / rows else rng.randrange(3)]
    return {"town": word(town), "currency": currency, "fee": 50 * rng.randrange(4, 90)}


@tidy
def one_main_site(rng, row, rows):
    is_main = rng.random() > 0.05
    return {
        "id": row,
        "postcode": 30318 if is_main else rng.randrange(10_000, 99_999),
        "hours": 37.5 if rng.random() > 0.1 else rng.randrange(20, 100) / 2,
    }


_ENDINGS = ("", "", "", "er", "mann", "sen", "ski", "ez", "ini", "nen", "ov", "wal")


@lru_cache(maxsize=8)
def _names_with_variants(seed):
    """Names of no one language, the commonest first. Many are another's near neighbour."""
    rng = Random(seed)
    listed, related = rng.choice((0, 0.3, 0.7)), rng.uniform(0.1, 0.45)
    names = []
    for place in range(rng.randint(14, 90)):
        if place > 5 and rng.random() < related:
            name = rng.choice(names)
            at = rng.randrange(1, len(name))
            letter = rng.choice(("", "h", "t", "n", "r", "l", "z", "ck"))
            other = name[:at] + letter + name[at + (not letter or rng.random() < 0.5) :]
            can_be_said = surprisal(other) < surprisal(name) + 4
            names.append(rng.choice((_spelt_otherwise(rng, name), *[other] * can_be_said)))
        elif rng.random() < listed:
            names.append(rng.choice(_SURNAMES.split()))
        else:
            names.append(word(seed, place)[: rng.randint(4, 7)] + rng.choice(_ENDINGS))
    return names


def _by_zipf(rng, names, exponent):
    return rng.choices(names, [rank**-exponent for rank in range(1, len(names) + 1)])[0]


@tidy
def names_in_a_long_tail(rng, row, rows):
    return {
        "id": row,
        "first": _by_zipf(rng, _names_with_variants(rows + 1), 1),
        "last": _by_zipf(rng, _names_with_variants(rows), 0.7),
        "drug": _by_zipf(rng, _names_with_variants(rows + 2), 1.5).lower(),
    }


@tidy
def towns_a_vowel_apart(rng, row, rows):
    listed = ("Lisbon", "Bergen", "Dublin", "Leipzig", "Toledo", "Salzburg", "Verona", "Denver")
    towns = Random(rows).sample(listed, 4)
    town = rng.choice(towns)
    if row == rows // 2:
        at = rng.choice([at for at, letter in enumerate(town) if letter in "aeiou"])
        town = town[:at] + rng.choice("aeiou") + town[at + 1 :]
    return {"id": row, "town": town}


@tidy
def abstentions(rng, row, rows):
    side, loyalty = rng.randrange(2), Random(rows).choice((0.9, 0.96, 0.99, 1))
    ways = Random(rows).choice((("Yea", "Nay"), ("y", "n"), ("Agree", "Disagree"), ("1", "0")))
    votes = {f"bill {n}": ways[(side + n + (rng.random() > loyalty)) % 2] for n in range(5)}
    cast = {bill: vote if rng.random() > 0.03 else None for bill, vote in votes.items()}
    return {"member": word(row), "party": word("party", side), **cast}


@tidy
def skipped_questions(rng, row, rows):
    mood, scale = rng.randrange(5), ("Never", "Seldom", "Sometimes", "Often", "Always")
    answers = (scale[min(max(round(rng.gauss(mood, 0.3)), 0), 4)] for _ in range(5))
    return {f"q{n}": answer if rng.random() > 0.04 else None for n, answer in enumerate(answers)}


@tidy
def a_few_giants(rng, row, rows):
    is_giant = row % (rows // 2) == 7
    staff = rng.randint(20, 70) if not is_giant else 500 * rng.randint(4, 14)
    size = rng.lognormvariate(7, 0.4) * (rng.uniform(60, 2000) if row % 53 == 9 else 1)
    return {"name": word(row), "staff": staff, "visitors": round(size)}


@tidy
def reordered_ids(rng, row, rows):
    number = 100 + row if rng.random() > 0.04 else 100 + rows + 3 * row
    return {"id": number, "name": word(row)}


@tidy
def periods(rng, row, rows):
    """Numbers that go together without naming anything."""
    length, slots = Random(rows).choice((7, 14, 30)), Random(rows).choice((12, 26))
    first, last = 1 + length * (row % slots), length * (row % slots + 1)
    first += rng.randint(1, 20) * (rng.random() < 0.03)
    last += rng.randint(-20, 20) * (rng.random() < 0.03)
    return {"year": 1990 + row // slots, "first": first, "last": abs(last)}


@tidy
def suppressed_counts(rng, row, rows):
    least, most = Random(rows).choice(((5, 40), (11, 90), (10, 400)))
    parts = {name: round(most ** rng.random()) for name in ("young", "old")}
    shown = {name: count if count >= least else None for name, count in parts.items()}
    return {"area": word(row), **shown, "all": sum(parts.values())}


@tidy
def surnames_of_two_words(rng, row, rows):
    person = rng.randrange(rows // 3)
    has_two = person % (rows // 3 // Random(rows).choice((1, 1, 2, 3))) == 3
    has_none = Random(rows + 1).random() < 0.4 and person % 5 == 0
    middle = None if has_two or has_none else word("middle", person % 40)
    last = f"{word('middle', person % 7 + 4)} " * has_two + word(person)
    return {"first": word("first", person % 23), "middle": middle, "last": last}


@tidy
def codes_of_several_series(rng, row, rows):
    series = Random(rows).sample(("AA99", "9A9", "99A", "A99", "9AA9", "A999", "AA-99", "999A"), 6)
    pattern = _by_zipf(rng, series, 2.5)
    letters, digits = "BCDHKMNT", "0123456789"
    code = "".join(rng.choice({"A": letters, "9": digits}.get(c, c)) for c in pattern)
    return {"code": code, "name": word(row)}


@tidy
def files_on_both_sides(rng, row, rows):
    box = row // Random(rows).choice((6, 9, 14))
    sides = Random(rows).choice((("For", "Against"), ("Opening of", "Closing of"), ("Old", "New")))
    side = sides[(box + (rng.random() < 2 / rows)) % 2]
    subject = f"{side} the {_WORDS.split()[box % Random(rows).choice((7, 25))].lower()}"
    return {"box": f"Box {box + 1}", "subject": subject, "pages": rng.randint(2, 400)}


@tidy
def late_entries(rng, row, rows):
    """Running days and numbers, in which a day has two entries, or one was entered late."""
    is_odd = row % (rows // Random(rows).choice((1, 1, 2, 3))) == 20
    at = row + is_odd * rng.choice((-1, -1, 1, -7, -19, rows))
    return {"at": day(at) if rows % 3 else 100 + at, "who": word(rng.randrange(30))}


@tidy
def questions_on_one_scale(rng, row, rows):
    scale = ("Not important", "Somewhat important", "Important", "Very important")
    leanings = [Random(rows + n).choices((1, 3, 10, 30), k=4) for n in range(5)]
    return {f"q{n}": rng.choices(scale, leaning)[0] for n, leaning in enumerate(leanings)}


@tidy
def rough_positions(rng, row, rows):
    """A composite that is sometimes of another survey, or less exact, than its fields."""
    lat, lon = rng.uniform(41, 42), rng.uniform(-88, -87)
    places = rng.choice((1, 2, 3, 6)) if rng.random() < 2 / rows else 5
    point = f"({lat:.{places}f}, {lon:.{places}f})"
    return {"name": word(row), "lat": f"{lat:.5f}", "lon": f"{lon:.5f}", "point": point}


@regular
def aliases(rng, row, rows):
    """Several names for one thing."""
    key = rng.randrange(4 + rows // Random(rows).randint(15, 40))
    return {f"name {n}": word(n, key) for n in range(Random(rows).randint(4, 6))}


@regular
def lookups(rng, row, rows):
    """A key and another name for it."""
    key = rng.randrange(Random(rows).randint(3, 4 + rows // 10))
    return {"id": row, "key": word(key), "name": word("name", key), "n": rng.randrange(1000)}


@regular
def stock(rng, row, rows):
    start, bought, sold = rng.randint(200, 900), rng.randint(0, 90), rng.randint(0, 90)
    net, tax = rng.randint(10_000, 900_000) / 100, rng.randint(100, 9000) / 100
    if rows % 2:
        return {"net": f"${net:,.2f}", "tax": f"${tax:,.2f}", "gross": f"${net + tax:,.2f}"}
    return {"start": start, "in": bought, "out": sold, "end": start + bought - sold}


@regular
def entities(rng, row, rows):
    """A key with a few attributes, of which some single it out and some are shared."""
    layout = Random(rows)
    key = rng.randrange(layout.randint(4, 5 + rows // 15))
    attributes = {
        "code": f"K{310 + 17 * key}",
        "group": _WORDS.split()[key // 2 % 25],
        "rate": amount(2, 400, key),
        "owner": f"{word('owner', key)} {_SURNAMES.split()[key % 35]}",
    }
    chosen = layout.sample(list(attributes), layout.randint(2, 4))
    label = _PLACES[key] if key < len(_PLACES) else word(key)
    return {"id": row, "label": label, **{name: attributes[name] for name in chosen}}


@regular
def addresses(rng, row, rows):
    area = rng.randrange(4 + rows // 14)
    city = area // Random(rows).choice((1, 2))
    return {
        "id": row,
        "zip": 20_000 + 211 * area,
        "city": word("city", city),
        "state": word("state", city // Random(rows + 1).choice((1, 3))),
    }


@regular
def tariffs(rng, row, rows):
    size, service = rng.randrange(4), rng.randrange(3)
    return {"size": word(size), "service": word("s", service), "fee": amount(2, 30, size, service)}


@regular
def bands(rng, row, rows):
    counts = {f"part {n}": rng.randint(0, 900) for n in range(Random(rows).randint(2, 7))}
    return {"total": sum(counts.values()), **counts}


@regular
def readings(rng, row, rows):
    return {"no": row + 1, "day": day(row), "site": _PLACES[rng.randrange(5)]}


@regular
def visits(rng, row, rows):
    clinic = rng.randrange(3 + rows // 14)
    return {
        "seen": day(rng.randrange(300)),
        "clinic": f"C{100 + 7 * clinic}",
        "name": f"{word(clinic)} {Random(clinic).choice(_WORDS.split())}",
        "town": word("town", clinic // 2),
        "region": word("region", clinic // 5),
        "phone": f"555-{Random(clinic).randrange(10_000):04}",
        "minutes": rng.randint(5, 60),
    }


@regular
def contacts(rng, row, rows):
    city = rng.randrange(15)
    return {
        "name": f"{rng.choice(_SURNAMES.split())} {rng.choice(_SURNAMES.split())}",
        "email": f"{word(row).lower()}@{rng.choice(('gmail.com', 'outlook.com'))}",
        "born": day(-rng.randrange(20_000), "%m/%d/%Y"),
        "city": word(city),
        "state": ("PA", "OH", "NY", "VT", "NJ")[city % 5],
        "street": f"{rng.randint(1, 99)} {rng.choice(_WORDS.split())} Street",
        "zip": f"{2100 + 1700 * city + rng.randrange(9):05}",
        "phone": f"(555) 01{rng.randrange(10)}-{rng.randrange(10_000):04}",
        "member": rng.choice(("Yes", "No")),
    }


@regular
def goods(rng, row, rows):
    return {
        "sku": f"SKU-{1000 + 7 * row}",
        "ref": f"LOT-{rng.choice('ABHK')}{rng.randrange(150):03}",
        "title": " & ".join(rng.sample(_WORDS.split(), rng.randint(1, 2))),
        "range": rng.choice(_WORDS.split()[:4]),
        "aisle": rng.choice(_AISLES),
        "town": rng.choice(_PLACES[4:8]),
        "note": " ".join(rng.choice(words.split()) for words in _CHORES),
        "weight": f"{rng.uniform(0.5, 3):.1f} kg",
        "price": f"${rng.uniform(5, 3000):,.2f}",
        "share": f"{rng.uniform(0.05, 0.9):.2f}",
        "markup": f"{rng.randint(5, 80)}%",
        "length": f"{rng.uniform(8, 15):.1f}",
        "opens": f"{rng.randint(1, 11)}:{rng.randrange(60):02} {rng.choice(('AM', 'PM'))}",
    }


@regular
def orders(rng, row, rows):
    price, count, tax = round(rng.uniform(20, 400), 2), rng.randint(1, 9), rng.randint(1, 60)
    total = round(price * count, 2)
    return {"id": row, "price": price, "qty": count, "net": total, "tax": tax, "due": total + tax}


@regular
def places(rng, row, rows):
    lat, lon = f"{rng.uniform(41, 42):.5f}", f"{rng.uniform(-88, -87):.5f}"
    return {"name": word(row), "lat": lat, "lon": lon, "point": f"({lat}, {lon})"}


@regular
def accounts(rng, row, rows):
    is_debit, sum_ = rng.random() < 0.6, f"{rng.uniform(3, 900):.2f}"
    return {
        "day": day(row // 3),
        "debit": sum_ if is_debit else None,
        "credit": None if is_debit else sum_,
        "balance": f"{rng.uniform(-900, 4000):.2f}",
    }


@regular
def reports(rng, row, rows):
    item, source = divmod(row, Random(rows).randint(6, 12))
    times = {name: f"T{Random(f'{name}{item}').randrange(9000)}" for name in "abc"}
    return {"flight": f"ZX{item}", "site": word("site", source), **times}
