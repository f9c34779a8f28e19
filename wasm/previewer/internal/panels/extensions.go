package panels

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/schedule"
	"github.com/channelbar/channelbar/internal/core/words"
	"github.com/channelbar/channelbar/wasm/internal/ui"
)

func desktopPart(node *cdfcore.Node) *ui.Node {
	if node == nil {
		return nil
	}
	item := node.Desktop
	resizing := "No"
	switch {
	case item.CanResizeX && item.CanResizeY:
		resizing = "Both ways"
	case item.CanResizeX:
		resizing = "In width only"
	case item.CanResizeY:
		resizing = "In height only"
	}
	return card("Desktop item", newFacts().text("Title", node.Title).link("Shows", node.URL).text("Opens as", item.OpenAs).
		text("Size", fmt.Sprintf("%d×%d", item.Width, item.Height)).text("Resizable", resizing).Node)
}

func screenSaverPart(channel *cdfcore.Channel) *ui.Node {
	for _, node := range channel.Children {
		if node.Has(cdfcore.UsageScreenSaver) {
			return card("Screen saver", ui.Say("p muted", "Shown full screen, taking turns of 30 seconds with other channels."),
				newFacts().text("Title", node.Title).link("Shows", node.URL).Node)
		}
	}
	return nil
}

func mailPart(channel *cdfcore.Channel) *ui.Node {
	for node := range channel.All {
		if node.Has(cdfcore.UsageEmail) {
			return card("Mail", ui.Say("p muted", "Sent at each update to subscribers who asked for mail."),
				newFacts().text("Title", node.Title).link("Sends", node.URL).Node)
		}
	}
	return nil
}

func loggingPart(channel *cdfcore.Channel) *ui.Node {
	logged := 0
	for node := range channel.All {
		if node.Log {
			logged++
		}
	}
	target := channel.LogTarget
	if target == nil && logged == 0 {
		return nil
	}
	list := newFacts().text("Recorded", words.Count(logged, "item"))
	if target == nil {
		return card("Page-hit logging", list.text("Sent to", "Nowhere: there is no LOGTARGET").Node)
	}
	scopes := map[cdfcore.LogScope]string{cdfcore.ScopeOffline: "Offline only", cdfcore.ScopeOnline: "Online only"}
	list.text("Views", cmp.Or(scopes[target.Scope], "Online and offline")).link("Sent to", target.URL).text("Method", target.Method)
	for _, header := range target.Headers[:min(len(target.Headers), PageSize)] {
		list.text("Header", header.Name+": "+header.Value)
	}
	age := schedule.Length(time.Duration(target.PurgeMinutes) * time.Minute)
	return card("Page-hit logging", list.text("Dropped after", when(target.PurgeMinutes > 0, age)).Node)
}

func loginPart(login *cdfcore.Login) *ui.Node {
	if login == nil {
		return nil
	}
	list := newFacts().text("Subscribers", "Are asked for a name and password").text("Method", login.Method).
		text("Domain", login.Domain).text("Suggested name", login.User).
		text("Password", when(login.Password != "", "Published in the file, for anyone to read"))
	return card("Login", list.Node)
}

func softwarePart(channel *cdfcore.Channel, shown Shown) *ui.Node {
	part, total := card("Software update"), 0
	for node := range channel.All {
		for _, software := range node.Packages {
			if total++; total <= shown.Rows("software") {
				part.Add(ui.Say("h3", cmp.Or(software.Title, software.Name)), packageFacts(software))
			}
		}
	}
	return ui.If(total > 0, part.Add(shown.moreButton("software", total)))
}

func packageFacts(software *cdfcore.Package) *ui.Node {
	delivery := cmp.Or(when(software.AutoInstall, "Downloaded and installed"), when(software.Precache, "Downloaded"), "Only announced")
	list := newFacts().text("Name", software.Name).text("Version", software.Version).text("About", software.Abstract).
		link("Page", software.URL).text("Delivery", delivery).text("Installer", software.Style).list("Languages", software.Languages).
		text("Afterwards", when(software.DeleteOnInstall, "The subscription ends"))
	for _, implementation := range software.Implementations {
		var needs []string
		for _, system := range implementation.Systems {
			needs = append(needs, system.Name+when(len(system.Versions) > 0, " "+strings.Join(system.Versions, " or ")+" and later"))
		}
		needs = append(append(needs, implementation.Processors...), implementation.Languages...)
		list.text("Runs on", cmp.Or(strings.Join(needs, "; "), "Any system"))
		if codebase := implementation.Codebase; codebase != nil {
			list.link("Download", codebase.URL).text("At most", when(codebase.SizeKB > 0, fmt.Sprintf("%d KB", codebase.SizeKB)))
		}
	}
	for _, dependency := range software.Dependencies {
		for _, needed := range dependency.Packages {
			list.text("Needs", strings.TrimSpace(needed.Name+" "+needed.Version))
		}
	}
	return list.Node
}

func metadataPart(channel *cdfcore.Channel, shown Shown) *ui.Node {
	part, total := card("Metadata of the 1997 draft"), 0
	for node := range channel.All {
		if node.Metadata == nil {
			continue
		}
		if total++; total <= shown.Rows("metadata") {
			part.Add(ui.Say("h3", nameOf(node)), metadataFacts(node.Metadata))
		}
	}
	return ui.If(total > 0, part.Add(shown.moreButton("metadata", total)))
}

func metadataFacts(m *cdfcore.Metadata) *ui.Node {
	return newFacts().text("Author", m.Author).text("Publisher", m.Publisher).text("Copyright", m.Copyright).
		text("Published", m.PublicationDate).list("Keywords", m.Keywords).list("Categories", m.Categories).
		list("Defines", categoryPaths("", m.CategoryDefs)).list("Ratings", m.Ratings).text("Authorization", m.Authorization).
		text("Storage", when(m.MinStorageKB > 0, fmt.Sprintf("%d KB or more", m.MinStorageKB))).
		text("Client's schedule", m.UserSchedule).text("Clonable", when(m.IsClonable, "Yes")).
		text("Media type", m.MIMEType).text("Priority", m.Priority).Node
}

func categoryPaths(above string, categories []cdfcore.CategoryDef) (paths []string) {
	for _, category := range categories {
		path := above + category.Name
		paths = append(paths, path+when(category.Description != "", " ("+category.Description+")"))
		paths = append(paths, categoryPaths(path+" › ", category.Children)...)
	}
	return paths
}
