"""The mailing list, from the settings and from spreadsheets as offices keep them."""

import pytest
from openpyxl import Workbook

from forecaster.config import load_config
from forecaster.mail.recipients import When
from forecaster.mail.recipients_file import read_mailing_list

MAIL = '[mail]\nhost = "h"\nsender = "rain@example.org"\n'
FILE = 'recipients_file = "recipients.csv"\n'
HEADINGS = "name,address,districts,divisions,catchments,when\n"
THREE = [
    ("kota@example.org", "daily", "Kota, Bundi"),
    ("dc@example.org", "at risk", "Jodhpur division"),
    ("dam@example.org", "weekly", "Bisalpur catchment"),
]


@pytest.fixture
def read(home):
    def read_list(table=None, settings=""):
        home.root.mkdir(exist_ok=True)
        if table is not None:
            (home.root / "recipients.csv").write_text(table)
        home.config_file.write_text(MAIL + FILE * (table is not None) + settings)
        return read_mailing_list(home, load_config(home.config_file))

    return read_list


def wants(readers):
    return [
        (reader.address, when, reader.titles(when))
        for reader in readers.recipients
        for when in When
        if reader.places(when)
    ]


def section(address, rest=""):
    return f'[[mail.recipients]]\naddress = "{address}"\n{rest}\n'


def test_an_officer_of_an_unknown_block_is_reported_and_does_not_follow_the_state(read):
    readers = read(
        "name,address,district,block\n"
        "Collector,kota@example.org,Kota,Ladpura\n"
        "BDO,bdo@example.org,NA,Sangod\n"
        "Control room,state@example.org,,\n"
    )
    assert wants(readers) == [
        ("kota@example.org", "daily", "Kota"),
        ("state@example.org", "daily", "Rajasthan"),
    ]
    (problem,) = readers.problems
    assert "row 3 (BDO) was left out: 'Sangod' is not" in problem


@pytest.mark.parametrize(
    "table",
    [
        HEADINGS + 'Collector,kota@example.org,"Kota, Bundi",,,daily\n'
        "Commissioner,dc@example.org,,Jodhpur,,at risk\n"
        "Engineer,dam@example.org,,,Bisalpur,weekly\n",
        "Rain mailing list,,,,,\nKept by desk@example.org,,,,,\n"
        "S.No.,Name of officer,Address,E-mail ID,District / Division / Dam,How often\n"
        "1,Collector,Civil Lines,kota[at]example[dot]org,KOTA & bundi district,\n"
        ",,,,,\nDIVISIONS,,,,,\n"
        "2,Commissioner,Paota,DC <dc@example.org>,Jodhpur Division,Only when at risk\n"
        "3,Engineer,Deoli,mailto:dam@example.org.,Bisalpur Dam,Season report\n"
        "4,Retired,Tonk,old@example.org,Tonk,never\n",
        "नाम;ईमेल;जिला;संभाग;बांध;कब\n"
        'कलक्टर;kota@example.org;"कोटा\nबूंदी";-;-;प्रतिदिन\n'
        "आयुक्त;dc@example.org;-;जोधपुर;-;जोखिम होने पर\n"
        "अभियंता;dam@example.org;-;-;Bisalpur;साप्ताहिक\n",
        "Collector,kota@example.org,Kota; Bundi,daily\n"
        "Commissioner,dc@example.org,Jodhpur division,at-risk\n"
        "Engineer,dam@example.org,Bisalpur,weekly\n",
        "Email,Posted at,Daily,At risk,Weekly\n"
        "kota@example.org,Kota,yes,no,\nKota@Example.org,Bundi,yes,,\n"
        "dc@example.org,Jodhpur division,no,yes,no\ndam@example.org,Bisalpur,,,x\n",
    ],
    ids=["plain", "directory", "hindi", "no headings", "ticks"],
)
def test_every_form_of_one_list_reads_the_same(read, table):
    readers = read(table)
    assert (wants(readers), readers.problems) == (THREE, [])


def test_the_settings_name_the_same_things(read):
    readers = read(
        settings=section("kota@example.org", 'districts = "kota"')
        + section("KOTA@example.org", 'districts = ["Bundi", "Kota"]')
        + section("dc@example.org", 'divisions = ["Jodhpur"]\nwhen = "at risk"')
        + section("dam@example.org", 'areas = ["Bisalpur"]\nwhen = ["weekly"]')
    )
    assert (wants(readers), readers.problems) == (THREE, [])


@pytest.mark.parametrize(
    ("row", "fault"),
    [
        ("B,b@example.org,Kotta,,,", "did you mean 'Kota'"),
        ("B,b@example.org,Jodhpur Rural,,,", "no longer a district"),
        ("B,b@example.org,Kota,,,monthly", "'monthly' does not say when"),
        ("B,b at example.org,Kota,,,", "not one plain address"),
        ('B,b@example.org,"Kotta,,,', "did you mean 'Kota'"),
        ("B,,Kota,,,", "no address"),
    ],
)
def test_a_bad_row_is_named_and_costs_only_itself(read, row, fault):
    readers = read(f"{HEADINGS}A,a@example.org,Kota,,,\n{row}\nC,c@example.org,,,,\n")
    assert wants(readers) == [
        ("a@example.org", "daily", "Kota"),
        ("c@example.org", "daily", "Rajasthan"),
    ]
    (problem,) = readers.problems
    assert problem.startswith("recipients.csv, row 3 (B) was left out")
    assert fault in problem


@pytest.mark.parametrize(
    ("bad", "fault"),
    [
        (section("b@example.org", 'districts = ["Kotta"]'), "did you mean 'Kota'"),
        (section("b@example.org", 'district = "Kota"'), "no setting 'district'"),
        (section("b@example.org", "districts = 7"), "'7' is not a district"),
        (section("b@example.org, c@example.org"), "not one plain address"),
        (section(r"b@example.org\nBcc: c@example.org"), "not one plain address"),
        ('[[mail.recipients]]\ndistricts = "Kota"\n', "no address"),
    ],
)
def test_a_bad_section_is_named_and_costs_only_itself(read, bad, fault):
    readers = read(settings=bad + section("a@example.org"))
    assert wants(readers) == [("a@example.org", "daily", "Rajasthan")]
    (problem,) = readers.problems
    assert problem.startswith("forecaster.toml, mail.recipients[1]")
    assert fault in problem


def test_one_misspelt_district_does_not_cost_a_reader_the_others(read):
    readers = read(f"{HEADINGS}A,a@example.org; b@example.org,Kota/Bundii,,,daily + weekly\n")
    assert wants(readers) == [
        (address, when, "Kota")
        for address in ("a@example.org", "b@example.org")
        for when in ("daily", "weekly")
    ]
    assert "used only in part: 'Bundii'" in readers.problems[0]


@pytest.mark.parametrize("district_map", ["districts-33", "districts-41"])
def test_the_map_says_what_a_name_means(read, district_map):
    table = f"{HEADINGS}A,a@example.org,Barmer Balotra,,Kota Barrage,\n"
    (reader,) = read(table, f'[report]\nmap = "{district_map}"').recipients
    assert [(area.area_set, area.name) for area in reader.areas(When.DAILY)] == [
        (district_map, "Barmer"),
        ("districts-41", "Balotra"),
        ("catchments", "Kota Barrage"),
    ]


@pytest.mark.parametrize("damage", [None, b"", b"PK\x03\x04 cut short"])
def test_a_file_that_breaks_is_reported_and_its_last_version_is_used(read, home, damage):
    before = read(f"{HEADINGS}A,a@example.org,Kota,,,\n")
    path = home.root / "recipients.csv"
    path.unlink() if damage is None else path.write_bytes(damage)
    after = read(settings=FILE)
    assert after.recipients == before.recipients
    assert "last readable version is used" in after.problems[0]


def test_a_missing_file_does_not_cost_those_in_the_settings(read):
    readers = read(settings=FILE + section("a@example.org"))
    assert wants(readers) == [("a@example.org", "daily", "Rajasthan")]
    assert "recipients.csv: No such file" in readers.problems[0]


def test_a_list_that_is_emptied_mails_nobody(read):
    read(f"{HEADINGS}A,a@example.org,Kota,,,\n")
    readers = read(HEADINGS)
    assert (readers.recipients, readers.problems) == ([], [])


def test_a_workbook_reads_the_same_and_names_the_sheet_of_a_bad_row(read, home):
    home.root.mkdir()
    book = Workbook()
    book.active.append(["Notes for the clerk"])
    for title, rows in (("Officers", THREE[:2]), ("Dams", [THREE[2], ("x@", "daily", "Kota")])):
        sheet = book.create_sheet(title)
        for row in [("Email", "When", "Areas"), *rows]:
            sheet.append(row)
    book.save(home.root / "list.xlsx")
    readers = read(settings='recipients_file = "list.xlsx"')
    assert wants(readers) == THREE
    assert readers.problems[0].startswith("list.xlsx, sheet Dams, row 3")
