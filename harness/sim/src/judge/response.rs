//! "Comes inside its limits within a time of each onset of a condition".

#[derive(Clone)]
pub struct Response {
    pub within_us: i64,
    /// The earliest onset that has had no answer yet.
    pub waiting_since_us: Option<i64>,
    /// The first onset whose step ended before its answer, and when that step ended.
    unanswered_us: Option<[i64; 2]>,
    last_waited_us: i64,
    /// The longest wait so far, an open one included.
    pub longest_us: i64,
    /// The first deadline that was missed.
    pub first_violation_us: Option<i64>,
}

impl Response {
    pub fn new(within_us: i64) -> Self {
        Self {
            within_us,
            waiting_since_us: None,
            unanswered_us: None,
            last_waited_us: 0,
            longest_us: 0,
            first_violation_us: None,
        }
    }

    /// What the next step brings about is no answer.
    pub fn end_step(&mut self) {
        self.unanswered_us = self.unanswered_us();
        self.waiting_since_us = None;
    }

    /// The first onset that has had no answer, and until when one was awaited.
    pub fn unanswered_us(&self) -> Option<[i64; 2]> {
        let open = (self.waiting_since_us).map(|since_us| [since_us, self.last_waited_us]);
        self.unanswered_us.or(open)
    }

    pub fn observe(&mut self, time_us: i64, onset: bool, inside: bool) {
        let Some(since_us) = self.waiting_since_us.or(onset.then_some(time_us)) else {
            return;
        };
        self.last_waited_us = time_us;
        self.longest_us = self.longest_us.max(time_us - since_us);
        if time_us - since_us > self.within_us {
            self.first_violation_us
                .get_or_insert(since_us + self.within_us);
        }
        self.waiting_since_us = (!inside).then_some(since_us);
    }
}
