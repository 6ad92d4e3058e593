"""The first page."""

from collections import Counter
from datetime import date

from damqc_desktop.model import words
from damqc_desktop.report.document import Blocks, Grid, Photos, Space, TableOfContents, Text
from damqc_desktop.report.parts.subject import Subject
from damqc_desktop.review.amendments import period_text

_SIGN_OFFS_SHOWN = 3


def _sign_offs(subject: Subject) -> str:
    amendments = subject.contents.amendments
    amended = Counter(each.sign_off for each, _ in amendments.merged())
    signed = dict.fromkeys(
        f"{period_text(each)}{f' ({each.site})' * (len(subject.sites) > 1)}, by {each.action.reviewer} on "
        f"{each.action.at[:10]}" + f", with {words.count(amended[each], 'amendment')} since" * bool(amended[each])
        for each in amendments.sign_offs
    )
    earlier = len(signed) - _SIGN_OFFS_SHOWN
    return "\n".join(
        [*list(signed)[-_SIGN_OFFS_SHOWN:], *[f"Earlier sign-offs, in the audit log: {earlier:,}"] * (earlier > 0)]
    )


def cover(subject: Subject, logo: bytes) -> Blocks:
    own = subject.cover
    yield Photos("", [logo], 56) if logo else Space(40)
    yield Space(36)
    yield Text(subject.template.title, "title")
    yield Text(subject.name, "subtitle")
    yield Text(subject.draft, "alert")
    facts = (
        ("Owner", own.owner),
        ("Period", subject.period_text),
        ("Written on", str(date.today())),
        ("Signed off", _sign_offs(subject)),
    )
    yield Space(10)
    yield Grid("", (), [each for each in facts if each[1]], (18, 82), look="body")
    yield Space(10)
    people = (
        ("Prepared by", own.prepared_by or subject.project.reviewer),
        ("Checked by", own.checked_by),
        ("Approved by", own.approved_by),
    )
    yield Grid(
        "",
        ("", "Name", "Signature", "Date"),
        [(role, name, " \n ", "") for role, name in people],
        (18, 32, 32, 18),
        look="body",
    )
    yield Text("This report supports an engineer's judgement. It is not an alarm system.", "note")
    yield Space(14)
    yield Text("Contents", "caption")
    yield TableOfContents()
