package records

const preferencesKey = "preferences"

// Preferences hold for all channels.
type Preferences struct {
	UnreadOnly bool `json:"unreadOnly,omitempty"`
	// TextSteps makes article view's text larger or, below 0, smaller.
	TextSteps int `json:"textSteps,omitempty"`
}

// Preferences are the ones last saved.
func (s Store) Preferences() (Preferences, error) {
	return read[Preferences](s.Storage, preferencesKey)
}

// EditPreferences changes them.
func (s Store) EditPreferences(edit func(*Preferences)) error {
	return change(s.Storage, preferencesKey, func(preferences *Preferences) error {
		edit(preferences)
		return nil
	})
}
