package quantity

import (
	"maps"
	"slices"
	"strings"
)

// A named is a unit of the table.
type named struct {
	base    string // the base unit of its dimension; "" for a plain count
	scale   Number // in base units
	perTime bool   // it is that much a second
}

const (
	second  = "s"
	percent = "%"
)

// table gives each unit that converts. Any other is a dimension of its own.
var table = func() map[string]named {
	units := map[string]named{}
	for _, row := range []struct {
		base    string
		perTime bool
		scales  string
	}{
		{"m", false, "nm=1e-9 um=1e-6 mm=0.001 cm=0.01 m=1 km=1000 in=0.0254 ft=0.3048 yd=0.9144 mi=1609.344"},
		{"g", false, "ug=1e-6 mcg=1e-6 mg=0.001 g=1 kg=1000 t=1e6 oz=28.349523125 lb=453.59237"},
		{second, false, "ns=1e-9 us=1e-6 ms=0.001 s=1 min=60 h=3600 d=86400 day=86400 wk=604800 week=604800"},
		{"", true, "Hz=1 kHz=1e3 MHz=1e6 GHz=1e9"},
		{"B", false, "bit=1/8 B=1 kB=1e3 KB=1e3 MB=1e6 GB=1e9 TB=1e12 PB=1e15"},
		{"B", false, "KiB=0x1p10 MiB=0x1p20 GiB=0x1p30 TiB=0x1p40 PiB=0x1p50"},
		{"B", true, "bps=1/8 kbps=125 Mbps=125e3 Gbps=125e6"},
		{"L", false, "mL=0.001 ml=0.001 L=1 l=1"},
		{"J", false, "J=1 kJ=1e3 Wh=3600 kWh=3600e3 MWh=3600e6"},
		{"J", true, "W=1 kW=1e3 MW=1e6"},
		{percent, false, "%=0.01"},
	} {
		for entry := range strings.FieldsSeq(row.scales) {
			name, text, _ := strings.Cut(entry, "=")
			scale, _ := ParseDecimal(text)
			units[name] = named{row.base, scale, row.perTime}
		}
	}
	return units
}()

// A thermometer is a scale of temperature: (reading + zero) × degree is in kelvin.
type thermometer struct{ zero, degree Number }

var thermometers = map[string]*thermometer{
	"K": {Int(0), Int(1)},
	"C": {fraction(27315, 100), Int(1)},
	"F": {fraction(45967, 100), fraction(5, 9)},
}

// Like returns the names in the table that convert to the unit, and the unit itself, sorted.
func Like(unit string) []string {
	names, u := []string{unit}, UnitNamed(unit)
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(table)), maps.Keys(thermometers)) {
		if name != unit && u.Converts(UnitNamed(name)) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
