package answer

// Reason is the stable name of the cause of a verdict or a violation.
type Reason string

// Found is the reason for [Exists].
const Found Reason = "Found"

// The reasons for [Missing].
const (
	VersionNotFound    Reason = "VersionNotFound"
	IncompleteRelease  Reason = "IncompleteRelease" // only some images are there
	NotMirrored        Reason = "NotMirrored"       // the upstream registry has it
	RepositoryNotFound Reason = "RepositoryNotFound"
	PlatformMissing    Reason = "PlatformMissing"
	InvalidVersion     Reason = "InvalidVersion"
)

// The reasons for [Unknown].
const (
	Unreachable        Reason = "Unreachable"
	Timeout            Reason = "Timeout"
	TLSError           Reason = "TLSError"
	Unauthorized       Reason = "Unauthorized"
	RateLimited        Reason = "RateLimited"
	RegistryError      Reason = "RegistryError"
	NotARegistry       Reason = "NotARegistry"
	RegistryNotAllowed Reason = "RegistryNotAllowed"
	Unconfirmed        Reason = "Unconfirmed" // a not-found that could hide a failure
	ListUnavailable    Reason = "ListUnavailable"
)

// The reasons for a [Violation].
const (
	Unsupported        Reason = "Unsupported"
	Blocked            Reason = "Blocked"
	UpgradeNotAllowed  Reason = "UpgradeNotAllowed"
	APIUnknown         Reason = "APIUnknown"  // kube-apiserver would refuse to start
	APIRequired        Reason = "APIRequired" // a required API is switched off
	FeatureUnavailable Reason = "FeatureUnavailable"
	AirGapped          Reason = "AirGapped" // only a public registry could serve an image
)
