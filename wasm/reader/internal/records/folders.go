package records

// ByFolder brings each folder's subscriptions together, where its first one stands.
func ByFolder(subscriptions []Subscription) []Subscription { return byFolder(subscriptions, 0) }

func byFolder(subscriptions []Subscription, depth int) (ordered []Subscription) {
	folders := map[string][]Subscription{}
	for _, s := range subscriptions {
		if len(s.Folder) > depth {
			folders[s.Folder[depth]] = append(folders[s.Folder[depth]], s)
		}
	}
	for _, s := range subscriptions {
		if len(s.Folder) == depth {
			ordered = append(ordered, s)
		} else {
			ordered = append(ordered, byFolder(folders[s.Folder[depth]], depth+1)...)
			delete(folders, s.Folder[depth])
		}
	}
	return ordered
}
