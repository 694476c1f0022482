package store

// ConfigFault is why the config file was last rejected. It is empty while the file is sound.
func (s *Store) ConfigFault() string {
	fault, _ := s.configFault.Load().(string)
	return fault
}

// SetConfigFault takes the outcome of reading the config file, and wakes the streams if it has changed.
func (s *Store) SetConfigFault(err error) {
	fault := ""
	if err != nil {
		fault = err.Error()
	}
	if fault != s.ConfigFault() {
		s.configFault.Store(fault)
		s.changes.raise()
	}
}
