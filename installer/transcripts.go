package installer

import "guard/internal/transcript"

// TranscriptFolders returns the folders in which this person's agents record their conversations.
func (s Scope) TranscriptFolders() []string {
	remembered, _ := s.readState() // Without it, the usual folders are still found.
	profiles := map[string][]string{}
	for _, profile := range s.profiles(remembered, nil) {
		id := profile.Agent.Description.ID
		profiles[id] = append(profiles[id], profile.Dir)
	}
	return transcript.Folders(profiles)
}
