package apireport

// probe looks for one behaviour that Google does not document.
type probe struct {
	behaviour string
	run       func(*sample, *tally)
}

func probes() []probe {
	return []probe{
		{"a list of locations/- is accepted", wildcardAccepted},
		{"a list names unreachable locations", unreachableForms},
		{"an empty page carries a token", emptyPages},
		{"the largest page", largestPage},
		{"a request or a node lacks createTime", missingCreateTime},
		{"a read fails", failedReads},

		{"a started request lacks the labels that its node has", missingLabels},
		{"a started request lacks the metadata that its node has", missingMetadata},
		{"a get has labels or metadata that the list lacks", getSaysMore},
		{"a multislice has its workloadType", workloadTypeEchoed},
		{"a multislice's specs name their nodes or repeat the parameters", multisliceEcho},
		{"a request has a queueing policy", deadlineForms},
		{"a request has both networkConfig and networkConfigs", requestNetworks},
		{"a request has both acceleratorType and acceleratorConfig", bothAccelerators},

		{"a SUSPENDED request still has nodes", lingeringNodes},
		{"an ACTIVE request has preempted or terminated nodes", preemptedWhileActive},
		{"an ACTIVE request has too few nodes", tooFewNodes},
		{"a PROVISIONING request has no nodes yet", hiddenNodes},
		{"a suspended request says who ended it", initiators},
		{"a FAILED request has an error", requestFailures},

		{"a node links to its request", nodeLinks},
		{"a node has both networkConfig and networkConfigs", nodeNetworks},
		{"a node with several interfaces has an endpoint for each", endpointsPerInterface},
		{"a READY node has no health", missingHealth},
		{"maintenance that is ONGOING can still be rescheduled", reschedulableWhileOngoing},

		{"an operation has a verb", verbs},
		{"a pending operation says done: false", explicitNotDone},
		{"the create of an ACTIVE request is still pending", createStillPending},
		{"a finished operation has an error", operationFailures},

		{"a state or another enum word is not in the discovery document", unknownWords},
		{"a field is not in the discovery document", unknownFields},
	}
}
