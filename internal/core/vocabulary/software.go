package vocabulary

var installerStyle = Attribute{Name: "STYLE", Type: Choice, Values: []string{"ActiveSetup", "MSICD"}, Help: "The installer that handles it."}

var softwareElements = []*Element{
	{Spelling: "SOFTPKG", Content: Children, Parents: []string{"CHANNEL", "DEPENDENCY"},
		Help: "Software that a software update channel advertises.",
		Attributes: []Attribute{
			{Name: "NAME", Required: true, Help: "The package's unique name, often a GUID."},
			{Name: "HREF", Type: URL, Help: "The page that describes the update."},
			{Name: "VERSION", Type: Version, Help: "The version, as major,minor,custom,build."},
			installerStyle,
			{Name: "AUTOINSTALL", Type: Choice, Values: yesOrNo, Help: "Whether to install it unasked; NO by default."},
			{Name: "PRECACHE", Type: Choice, Values: yesOrNo, Help: "Whether to download it ahead of time; NO by default."},
		}},
	{Spelling: "IMPLEMENTATION", Content: Children, Parents: []string{"SOFTPKG"}, Help: "One configuration that the package supports."},
	{Spelling: "CODEBASE", Parents: []string{"IMPLEMENTATION"}, Once: true, Help: "Where the software is downloaded from.",
		Attributes: []Attribute{
			href("The download's address."),
			{Name: "SIZE", Type: Number, Help: "The most kilobytes to download."},
			installerStyle,
			{Name: "FILENAME", Help: "A file inside the same cabinet."},
			{Name: "VALUE", Type: URL, Dialect: Legacy, Means: "HREF", Help: "Another name for HREF."},
		}},
	{Spelling: "OS", Content: Children, Parents: []string{"IMPLEMENTATION"}, Help: "An operating system that will do.",
		Attributes: choice("The system.", "Mac", "Win95", "Winnt")},
	{Spelling: "OSVERSION", Parents: []string{"OS"}, Help: "The earliest version of the system that will do.",
		Attributes: []Attribute{{Name: "VALUE", Type: Version, Required: true, Help: "The version, as major,minor,custom,build."}}},
	{Spelling: "PROCESSOR", Parents: []string{"IMPLEMENTATION"}, Help: "A processor that will do.",
		Attributes: choice("The processor.", "Alpha", "MIPS", "PPC", "x86")},
	{Spelling: "LANGUAGE", Parents: []string{"SOFTPKG", "IMPLEMENTATION", "DEPENDENCY"}, Help: "The languages that the software is for.",
		Attributes: []Attribute{{Name: "VALUE", Required: true, Help: "Language codes joined by semicolons, such as en;de."}}},
	{Spelling: "DEPENDENCY", Content: Children, Parents: []string{"SOFTPKG"}, Help: "Holds a package that must already be installed.",
		Attributes: []Attribute{{Name: "ACTION", Type: Choice, Values: []string{"Assert", "Install"}, Help: "What to do if it is absent. A channel always asserts."}}},
	{Spelling: "DELETEONINSTALL", Parents: []string{"SOFTPKG"}, Once: true, Help: "Ends the subscription once the package is installed."},
}

func tolerated(name, help string, parents ...string) *Element {
	return &Element{Spelling: name, Content: Children, Dialect: Tolerated, Parents: parents, Help: help}
}

const unimplemented = "An Open Software Description element that Internet Explorer 4 did not implement."

var toleratedElements = []*Element{
	tolerated("DISKSIZE", unimplemented, "SOFTPKG", "IMPLEMENTATION"),
	tolerated("MEMSIZE", unimplemented, "SOFTPKG", "IMPLEMENTATION"),
	tolerated("IMPLTYPE", unimplemented, "SOFTPKG", "IMPLEMENTATION"),
	tolerated("LICENSE", unimplemented, "SOFTPKG", "IMPLEMENTATION"),
	tolerated("VM", unimplemented, "SOFTPKG", "IMPLEMENTATION"),
	tolerated("CHANSCRIPT", "The script that draws a Mobile Channel.", inNode...),
	tolerated("ITEMSCRIPT", "The script that draws a Mobile Channel's items.", inNode...),
	tolerated("ITEMFORMAT", "The layout of a Mobile Channel's data files.", inNode...),
}
