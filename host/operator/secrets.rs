//! Keeping secrets.

use super::Operator;
use crate::base::error::Result;
use crate::policy::{Secret, Secrets, VarName};

impl Operator {
    pub fn secrets(&self) -> Result<Secrets> {
        self.parts().policy.secrets()
    }

    pub fn set_secret(&self, name: &VarName, secret: Secret) -> Result<()> {
        self.parts().policy.set_secret(name, Some(secret)).map(drop)
    }

    /// Returns whether there was such a secret.
    pub fn remove_secret(&self, name: &VarName) -> Result<bool> {
        self.parts().policy.set_secret(name, None)
    }
}
