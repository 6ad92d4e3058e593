"""What a column's heading says: its unit, and whether it holds times, names or book-keeping."""

import re
import unicodedata

from damqc_desktop.model.units import understood

_BRACKETED = re.compile(r"[(\[]([^()\[\]]{1,16})[)\]]")
_IN_A_UNITS_PLACE = ("ts", "rn", "-")
_BRACKETS = str.maketrans("[]", "()")
# Between spaces or underscores, other units are more often part of a name: `Block C`, `Rain 1 hour`, `Flow in`.
_WITHIN_A_NAME = re.compile(r"[cmµμu]m|ft|[khm]pa|psi|mbar|k?hz|deg ?[cf]|digits?|ohms?", re.I)
_ENDS_A_NAME = re.compile(
    r"[a-ln-z]|mins?|minutes?|in|days?|hours?|years?|seconds?|mil|us|mn|cc|amp|atm|ma|elm|mb", re.I
)


def _any_word(words: str) -> re.Pattern[str]:
    """Latin words match whole; Chinese and Korean ones anywhere, as those scripts leave no spaces."""
    return re.compile("|".join(rf"\b{word}\b" if word.isascii() else word for word in words.split()))


def _whole(words: str) -> re.Pattern[str]:
    """Matches a heading that is one of the words and nothing else. An underscore is an optional space."""
    return re.compile("^(" + "|".join(words.split()).replace("_", " ?") + ")$")


TIME = _any_word(
    "date time datetime timestamp epoch mjd jd gpst utc datum zeit uhrzeit fecha hora heure data tijd yyyymmdd hhmmss "
    "日期 时间 時間 時刻 日時 날짜 일시 시간 일자 дата время"
)
PARTS = {
    "year": _whole("year yr yyyy yy jahr annee année ano año 年 年份 년 연도"),
    "month": _whole("month mon mo mm monat mois mes 月 月份 월"),
    "day": _whole("day dy dd tag jour dia día 日 일"),
    "day of year": _whole("doy day_of_year julian_day jday"),
    "hour": _whole("hour hours hr hh stunde 时 時 시"),
    "minute": _whole("minute minutes min mi mn 分 분"),
    "second": _whole("second seconds sec ss 秒 초"),
    "millisecond": _whole("ms msec milliseconds?"),
}
SENSOR = _whole(
    "(sensor|crack|instrument|gauge|gage|point|piezometer|device|channel|well|logger|station|series|parameter|"
    "variable|hole|borehole|standpipe|prism|target)(_(id|name|no|code|number))? id name tag label messstelle "
    "capteur 测点(编号|名称)? 编号 仪器编号 (센서|계측기|균열|지점)(명|번호)?"
)
PART_OF_A_SENSOR = _whole("(filter|tip|screen)(_(id|no|nr|number|nummer))?")
POSITION = _whole("depth elevation chainage")
EQUIPMENT = _any_word("by observer operator reader team shift readout probe serial firmware version model type week")
ZONE = _whole("tz (time_)?zone utc_offset")
OTHER_TIME = _any_word("max\\w* min(imum)? peak tmx tmn install\\w* calibrat\\w* entered modified updated received")
SITE = _whole(
    "(site|dam|structure|facility|location|project)(_(id|name|no|code))? locatie standort "
    "工程 工点 部位 현장명? 현장_이름"
)
UNIT = _whole("units? uom einheit unité 单位 단위")
GENERIC = _whole("values? readings? raw measurement result wert messwert valeur 数值 测值 值 값 측정값")
REMARK = _any_word(
    "comments? remarks? notes? observations? bemerkung(en)? commentaires? remarques? observaci\\w+ opmerking(en)? "
    "bijzonderheid 备注 備考 비고 примечание"
)
QUALITY = _any_word("status flags? qual quality qualifier qc qa cd 属性")
NOT_A_NAME = re.compile(
    "|".join(each.pattern for each in (REMARK, QUALITY, _any_word("\\w*state alarm reason decision weather 天气 날씨")))
)
NOT_A_SENSOR = re.compile(
    NOT_A_NAME.pattern
    + "|"
    + _any_word("serial latitude longitude 序号 桩号 순번").pattern
    + r"|\b(id|cd|cde|code|nbr)$|#$|"
    + _whole(
        "# n° no nr num number record(_(no|number))? rec row index idx seq scan seconds elapsed.* lat "
        "lon long lng unnamed.* week(_(no|number))? settimana\\w* woche"
    ).pattern
)


def plain(heading: str) -> str:
    """Lower case, without units in brackets, and with one space for any punctuation."""
    text = unicodedata.normalize("NFKC", heading).lower()
    return re.sub(r"[\s_.:*/,-]+", " ", _BRACKETED.sub(" ", text)).strip()


def heading_key(name: str) -> str:
    """A heading typed again in another case, spacing or kind of bracket is the same heading."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().translate(_BRACKETS).split())


def without_unit(heading: str, unit: str) -> str:
    """As a key, and without the serial numbers that HOBO adds."""
    key, own = re.sub(r"\([^()]*s/n[^()]*\)", "", heading_key(heading)), re.escape(heading_key(unit))
    return (re.sub(rf"\({own}\)|[,/_]?{own}$", "", key, count=1) or key) if unit else key


def is_unit(text: str) -> bool:
    return text.strip().lower() in _IN_A_UNITS_PLACE or understood(text) is not None


def bare_unit(cell: str) -> str | None:
    """The unit, if the cell holds nothing else."""
    bracketed = _BRACKETED.fullmatch(cell)
    return bracketed[1] if bracketed else cell if is_unit(cell) else None


def unit_in(heading: str) -> str:
    """From `Level (m)`, `Level [cm above NAP]`, `Temp, °C (serial)`, `位移/mm`, `level_m` or `Rain_mm_Tot`."""
    bracketed = [inner.strip() for inner in _BRACKETED.findall(heading.replace("（", "(").replace("）", ")"))]
    firsts = [inner.split()[0] for inner in bracketed if " " in inner]
    if found := [
        *filter(understood, bracketed),
        *(word for word in firsts if word == "m" or _WITHIN_A_NAME.fullmatch(word)),
    ]:
        return str(found[0])
    text = re.sub(r"\(.*", "", heading).strip()
    for at in (match.end() for match in re.finditer(r"[,/_ ]", text)):
        tail = text[at:].strip()
        if understood(tail) and (text[at - 1] in ",/" or not (_ENDS_A_NAME.fullmatch(tail) or tail == "M")):
            return tail
    return next(filter(_WITHIN_A_NAME.fullmatch, text.split("_")[1:]), "")
