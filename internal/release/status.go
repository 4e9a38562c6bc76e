package release

import flagger "serin.dev/serin/api/flagger/v1beta1"

// UnderWay returns the release that has yet to be decided, or nil.
func UnderWay(s *flagger.CanaryStatus) *flagger.Release {
	if r := s.Release; r != nil && r.Outcome == "" {
		return r
	}
	return nil
}

// OnTrial is UnderWay, except that it is nil for an undo, whose candidate is never judged.
func OnTrial(s *flagger.CanaryStatus) *flagger.Release {
	if r := UnderWay(s); r != nil && r.Undo == nil {
		return r
	}
	return nil
}

// LastEnded is the number of the latest release that has ended, or 0.
func LastEnded(s *flagger.CanaryStatus) int64 {
	if len(s.History) == 0 {
		return 0
	}
	return s.History[0].Number
}
