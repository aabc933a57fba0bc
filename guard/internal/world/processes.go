package world

import "guard/internal/process"

func (w *Live) Processes() []process.Info { return process.Running() }

func (w *Live) Ancestors() []process.Info {
	if w.ancestors == nil {
		w.ancestors = process.Ancestors()
	}
	return w.ancestors
}

func (w *Assumed) Processes() []process.Info { return nil }
func (w *Assumed) Ancestors() []process.Info { return nil }
