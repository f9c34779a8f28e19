package vocabulary

// draftValue describes one of the draft's simple elements, which carry their value in VALUE, in
// HREF or as text.
func draftValue(name string, dialect Dialect, valueType Type, help string, parents ...string) *Element {
	return &Element{Spelling: name, Content: Text, Dialect: dialect, Parents: parents, Once: true, Help: help,
		Attributes: []Attribute{
			{Name: "VALUE", Type: valueType, Dialect: dialect, Help: help},
			{Name: "HREF", Type: valueType, Dialect: dialect, Means: "VALUE", Help: help},
		}}
}

func repeatable(element *Element) *Element {
	element.Once = false
	return element
}

func rating(name string) *Element {
	element := repeatable(draftValue(name, DraftMetadata, Any, "A label from a rating service.", inNode...))
	element.Attributes = append(element.Attributes, Attribute{Name: "PICS-LABEL", Dialect: DraftMetadata, Means: "VALUE", Help: element.Help})
	return element
}

var draftElements = []*Element{
	{Spelling: "Tracking", Content: Children, Dialect: Draft, Parents: inChannel, RootOnly: true, Once: true, Help: "The draft's form of LOGTARGET."},
	{Spelling: "CategoryDef", Content: Children, Dialect: DraftMetadata, Parents: []string{"CHANNEL", "ITEM", "CATEGORYDEF"},
		Help: "A branch of a tree of categories.",
		Attributes: []Attribute{
			{Name: "CATEGORYNAME", Dialect: DraftMetadata, Help: "The category's name."},
			{Name: "DESCRIPTION", Dialect: DraftMetadata, Help: "What the category holds."},
		}},
	draftValue("PostURL", Draft, URL, "Where usage is posted.", "TRACKING"),
	draftValue("IntroURL", Draft, URL, "The draft's name for the cover page.", inChannel...),
	draftValue("IntroURI", Draft, URL, "The draft's name for the cover page.", inChannel...),
	draftValue("LastMod", Draft, DateTime, "The draft's form of the LASTMOD attribute.", inNode...),
	draftValue("StartDate", Draft, Date, "The draft's form of the STARTDATE attribute.", "SCHEDULE"),
	draftValue("EndDate", Draft, Date, "The draft's form of the STOPDATE attribute.", "SCHEDULE"),
	draftValue("UserSchedule", DraftMetadata, Any, "A schedule that the client defines, such as DAILY.", inNode...),
	draftValue("Author", DraftMetadata, Any, "Who wrote it.", inNode...),
	draftValue("Publisher", DraftMetadata, Any, "Who publishes it.", inNode...),
	draftValue("Copyright", DraftMetadata, Any, "Its copyright notice.", inNode...),
	draftValue("PublicationDate", DraftMetadata, Any, "When it was published.", inNode...),
	repeatable(draftValue("Keywords", DraftMetadata, Any, "Keywords, separated by commas.", inNode...)),
	repeatable(draftValue("Category", DraftMetadata, Any, "The address of a CategoryDef that it belongs to.", inNode...)),
	draftValue("CategoryName", DraftMetadata, Any, "The category's name.", "CATEGORYDEF"),
	draftValue("Description", DraftMetadata, Any, "What the category holds.", "CATEGORYDEF"),
	rating("Rating"),
	rating("Ratings"),
	draftValue("Authorization", DraftMetadata, Any, "A certificate for executable content. It is not a login.", inNode...),
	draftValue("MinStorage", DraftMetadata, Number, "The kilobytes of storage needed.", inNode...),
}
