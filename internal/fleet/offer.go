package fleet

// Offer is a size and tier that one source sells in a zone of a project.
type Offer struct {
	Place
	Shape Shape
	Tier  Tier
	// Reservation is the one that a reserved offer draws on.
	Reservation Reservation
}
