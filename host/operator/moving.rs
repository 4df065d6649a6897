//! Giving a project that was moved its approvals, secrets and history back.

use super::Operator;
use crate::base::error::Result;
use crate::base::home::Places;

impl Operator {
    /// Where this project seems to have been moved from, if that folder is gone and nothing is approved here yet.
    pub fn former_places(&self) -> Option<Places> {
        self.parts().policy.former_places()
    }

    /// Takes over the approvals, secrets and history that were kept for `former`.
    pub fn take_over(&self, former: &Places) -> Result<()> {
        // The approvals go last, since the question comes again only as long as they are there.
        self.parts().history.take_over(former)?;
        self.parts().policy.take_over(former)
    }

    /// Records that this is not that project, so that [`Self::former_places`] gives nothing from now on.
    pub fn start_afresh(&self) -> Result<()> {
        self.parts().policy.start_afresh()
    }
}
