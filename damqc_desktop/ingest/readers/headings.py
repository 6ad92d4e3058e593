"""What a column's heading says: its unit, and whether it holds times, names or book-keeping."""

import re
import unicodedata

_BASE = (
    r"[kcdmµμun]?m|in|inch(es)?|ft|feet|met(er|re)s?|[khm]?pa|psi[ag]?|m?bar|(m|cm|mm|ft|in) ?(h2o|hg|wc|"
    r"ws|asl)|m ?a\.?s\.?l\.?|"
    r"[°º] ?[cf]?|deg(rees?)? ?[cf]?|[cfk]|%( ?rh)?|m?v|volts?|m?a|k?hz|digits?|k?ohms?|[µμu]?(ε|strain)|"
    r"m?rad|arcsec|[km]?n|m?l|m3|ft3|cfs|gpm|ms|s|sec|min|h|hr|d|day|yr?|[µμum]s|ntu|ppm|[km]?g|w|m2|ts|rn|-"
)
_UNIT = re.compile(rf"({_BASE})(( ?/ ?|per)({_BASE}))?")
_BRACKETED = re.compile(r"[(\[]([^()\[\]]{1,16})[)\]]")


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
    "(sensor|crack|instrument|gauge|gage|point|piezometer|device|channel|well|logger|station|series|parameter|variable)"
    "(_(id|name|no|code|number))? id name tag label 测点(编号|名称)? 编号 仪器编号 센서 계측기 균열 지점"
)
SITE = _whole("(site|dam|structure|facility|location|project)(_(id|name|no|code))? 工程 工点 部位 현장")
UNIT = _whole("units? uom einheit unité 单位 단위")
GENERIC = _whole("values? readings? raw measurement result wert messwert valeur 数值 测值 值 값 측정값")
REMARK = _any_word(
    "status \\w*state flags? qual quality qc qa alarm comments? remarks? notes? reason decision 备注 비고"
)
NOT_A_SENSOR = re.compile(
    REMARK.pattern
    + "|"
    + _any_word("serial latitude longitude 序号 桩号 순번").pattern
    + r"|\b(id|cd|cde|code|nbr)$|#$|"
    + _whole(
        "# n° no nr num number record(_(no|number))? rec row index idx seq scan seconds elapsed.* lat "
        "lon long lng unnamed.*"
    ).pattern
)


def plain(heading: str) -> str:
    """Lower case, without units in brackets, and with one space for any punctuation."""
    text = unicodedata.normalize("NFKC", heading).lower()
    return re.sub(r"[\s_.:*/,-]+", " ", _BRACKETED.sub(" ", text)).strip()


def is_unit(text: str) -> bool:
    return bool(_UNIT.fullmatch(unicodedata.normalize("NFKC", text).strip().lower()))


def bare_unit(cell: str) -> str | None:
    """The unit, if the cell holds nothing else."""
    bracketed = _BRACKETED.fullmatch(cell)
    return bracketed[1] if bracketed else cell if is_unit(cell) else None


def unit_in(heading: str) -> str:
    """From `Level (m)`, `Level [m]`, `Temp, °C (serial)`, `位移/mm` or `level_m`."""
    for inner in _BRACKETED.findall(heading.replace("（", "(").replace("）", ")")):
        if is_unit(inner):
            return str(inner).strip()
    text = re.sub(r"\(.*", "", heading).strip()
    for at in (match.end() for match in re.finditer(r"[,/_ ]", text)):
        tail = text[at:].strip()
        # After a space or underscore, a lone letter is more often part of a name, as in `Block C`.
        if is_unit(tail) and (
            text[at - 1] in ",/" or tail in ("m", "%") or (len(tail) > 1 and tail.lower() not in ("min", "in", "day"))
        ):
            return tail
    return ""
