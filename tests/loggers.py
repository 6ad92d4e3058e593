"""Writes readings as each maker's program would. Every writer takes times and two channels of values."""

import numpy as np
import pandas as pd


def _lines(template, times, spelling, values):
    rows = zip(times.strftime(spelling), *values.T.tolist(), strict=True)
    return "".join(template.format(t=time, a=a, b=b, n=number + 1) for number, (time, a, b) in enumerate(rows))


def toa5(times, values, table="Hourly", serial="77"):
    head = (
        f'"TOA5","Toe","CR6","{serial}","CR6.Std.9","CPU:toe.cr6","5","{table}"\n'
        '"TIMESTAMP","RECORD","Head_Max","Head_TMx","Warmth"\n"TS","RN","m","","degC"\n"","","Max","TMx","Smp"\n'
    )
    return (head + _lines('"{t}",{n},{a},"2001-01-01 09:00:00",{b}\n', times, "%Y-%m-%d %H:%M:%S", values)).encode()


def tob1(times, values):
    head = (
        '"TOB1","Toe","CR6","77","CR6.Std.9","CPU:toe.cr6","5","Hourly"\r\n'
        '"SECONDS","NANOSECONDS","Head_Max","Warmth"\r\n'
        '"SECONDS","NANOSECONDS","m","degC"\r\n"","","Max","Smp"\r\n"ULONG","ULONG","IEEE4","FP2"\r\n'
    )
    records = np.zeros(len(times), "<u4,<u4,<f4,>u2")
    records["f0"], records["f2"] = (times - pd.Timestamp("1990")).total_seconds(), values[:, 0]
    records["f3"] = np.round(np.abs(values[:, 1]) * 100) + 0x4000 + 0x8000 * (values[:, 1] < 0)
    return head.encode() + records.tobytes()


def mixed_arrays(times, values):
    return _lines("105,{t},{a},{b}\n", times, "%Y,%j,%H%M", values).encode()


def geokon(times, values):
    return _lines("Toe,{t},2.91,18.5,{a},{b},{n}\n", times, "%Y,%m,%d,%H%M,%S", values).encode()


def xle(times, values):
    head = (
        '<?xml version="1.0" ?>\n<Body_xle><Instrument_info><Serial_number>77</Serial_number></Instrument_info>\n'
        "<Instrument_info_data_header><Location>Toe &amp; heel</Location></Instrument_info_data_header>\n"
        "<Ch1_data_header><Identification>LEVEL</Identification><Unit>m</Unit></Ch1_data_header>\n"
        "<Ch2_data_header><Identification>TEMPERATURE</Identification><Unit>°C</Unit></Ch2_data_header>\n<Data>\n"
    )
    log = '  <Log id="{n}">\n    <Date>{t}</Time>\n    <ms>0</ms>\n    <ch1>{a}</ch1>\n    <ch2>{b}</ch2>\n  </Log>\n'
    logs = _lines(log, times, "%Y/%m/%d</Date>\n    <Time>%H:%M:%S", values)
    return (head + logs + "</Data></Body_xle>\n").encode("cp1252")


def diver(times, values):
    head = (
        "Data file for DataLogger.\n[Logger settings]\n  Serial number =..00-B77  1.\n  Instrument number =  UTC+2\n"
        "  Location =Toe\n[Channel 1]\n  Identification =PRESSURE\n  Range =10.0  m\n"
        f"[Channel 2]\n  Identification =TEMPERATURE\n  Range =100.0  °C\n[Data]\n{len(times)}\n"
    )
    rows = _lines("{t}    {a}    {b}\n", times, "%Y/%m/%d %H:%M:%S.0", values)
    return (head + rows + "END OF DATA FILE OF DATALOGGER FOR WINDOWS\n").encode("cp1252")


def solinst_csv(times, values):
    head = "Serial_number:\n77\nProject ID:\n\nLocation:\nToe\nLEVEL\nUNIT: m\nTEMPERATURE\nUNIT: °C\n"
    rows = _lines("{t},0,{a},{b}\n", times, "%Y-%m-%d,%I:%M:%S %p", values)
    return (head + "Date,Time,ms,LEVEL,TEMPERATURE\n" + rows).encode()


def insitu(times, values):
    head = (
        '<html><body><table id="isi-report">\n<tr><td><span>Location Name</span> = <span>Toe</span></td></tr>\n'
        "<tr><td><span>Time Offset</span> = <span>02:00:00</span></td></tr>\n"
        '<tr class="dataHeader"><td>Date Time</td>'
        "<td>Depth (m) (770077)</td><td>Temperature (°C) (770077)</td></tr>\n"
    )
    row = '<tr class="data"><td class="dateTime">{t}</td><td>{a}</td><td>{b}</td></tr>\n'
    return (head + _lines(row, times, "%Y-%m-%d %H:%M:%S", values) + "</table></body></html>\n").encode()


def worldsensing(times, values):
    head = '"Node ID",77\n"Timezone","Africa/Harare"\n"Date-and-time","freqInHz-77-VW-Ch1","AtmPressure-77-in-mbar"\n'
    return (head + _lines('"{t}",{a},{b}\n', times, "%Y-%m-%d %H:%M:%S", values)).encode()


def rst(times, values):
    head = (
        "Model,DT2011B\nSerial Number,077\nStart Time,2020/01/01,10:00:00\n\n"
        '"TIMESTAMP","RECORD","VW 1",,"VW 1","USB"\n'
        ',,,Offset,"1.5"\n"UNITS->",,"kPa",,"Hz"\n'
    )
    return (head + _lines("{t},{n},{a},,{b},0\n", times, "%Y/%m/%d %H:%M:%S", values)).encode()


def ott(times, values):
    return "".join(
        f"<STATION>0077</STATION><SENSOR>{sensor}</SENSOR><DATEFORMAT>YYYYMMDD</DATEFORMAT>\n"
        + _lines(row, times, "%Y%m%d;%H%M%S", values)
        for sensor, row in (("0010", "{t};{a}\n"), ("0020", "{t};{b}\n"))
    ).encode()


def ags4(times, values):
    head = (
        '"GROUP","PROJ"\n"HEADING","PROJ_ID"\n"UNIT",""\n"TYPE","ID"\n"DATA","7"\n\n"GROUP","MOND"\n'
        '"HEADING","LOCA_ID","MONG_ID","MOND_DTIM","MOND_TYPE","MOND_RDNG","MOND_UNIT"\n'
        '"UNIT","","","yyyy-mm-ddThh:mm:ss","","",""\n"TYPE","ID","X","DT","PA","XN","PU"\n'
    )
    rows = '"DATA","BH7","P1","{t}","WDEP","{a}","m"\n"DATA","BH7","P1","{t}","TEMP","{b}","DegC"\n'
    return (head + _lines(rows, times, "%Y-%m-%dT%H:%M:%S", values)).encode()


def usgs(times, values):
    head = "# 7 72019 Depth to water, feet\nagency_cd\tsite_no\tdatetime\ttz_cd\t7_72019\t7_72019_cd\t8_00010\n"
    rows = _lines("USGS\t077\t{t}\tMST\t{a}\tA\t{b}\n", times, "%Y-%m-%d %H:%M", values)
    return (head + "5s\t15s\t20d\t6s\t14n\t10s\t14n\n" + rows).encode()


def mlit(times, values):
    head = "観測所名,試験ダム\n#\n#年月日,時刻,貯水量,貯水量属性,流入量,流入量属性\n#\n"
    return (head + _lines("{t},{a}, ,{b}, \n", times, "%Y/%m/%d,%H:%M", values)).encode("cp932")


def rtklib(times, values):
    head = "% program : RTKPOST\n%  UTC   e-baseline(m)  n-baseline(m)  u-baseline(m)  Q  ns\n"
    return (head + _lines("{t}  {a}  {b}  0.5  1  9\n", times, "%Y/%m/%d %H:%M:%S.000", values)).encode()


# Each writer, with the names and units of its two channels, and its zone in minutes.
FORMATS = {
    toa5: ({"Head_Max": "m", "Warmth": "degC"}, None),
    tob1: ({"Head_Max": "m", "Warmth": "degC"}, None),
    mixed_arrays: ({"Array 105 column 5": "", "Array 105 column 6": ""}, None),
    geokon: ({"Gauge 1": "", "Thermistor 1 (°C)": "°C"}, None),
    xle: ({"LEVEL": "m", "TEMPERATURE": "°C"}, None),
    diver: ({"PRESSURE": "m", "TEMPERATURE": "°C"}, 120),
    solinst_csv: ({"LEVEL": "m", "TEMPERATURE": "°C"}, None),
    insitu: ({"Depth (m)": "m", "Temperature (°C)": "°C"}, 120),
    worldsensing: ({"freqInHz-77-VW-Ch1": "Hz", "AtmPressure-77-in-mbar": "mbar"}, 120),
    rst: ({"VW 1": "kPa", "VW 1 (Hz)": "Hz"}, None),
    ott: ({"0077 0010": "", "0077 0020": ""}, None),
    ags4: ({"BH7 P1 WDEP": "m", "BH7 P1 TEMP": "DegC"}, None),
    usgs: ({"7_72019": "ft", "8_00010": ""}, -420),
    mlit: ({"貯水量": "", "流入量": ""}, None),
    rtklib: ({"east": "m", "north": "m"}, 0),
}


def readings(count, start="2024-01-05 22:00", step="h", seed=0):
    random = np.random.default_rng(seed)
    values = np.column_stack([random.normal(412, 1, count).round(3), random.normal(3, 4, count).round(2)])
    return pd.date_range(start, periods=count, freq=step), values
