use toolcell_sdk::{Command, Failure, Output, Result, data, tool};

/// Per stream. Some clients cut an error at about 11,000 characters.
const MAX_LOG: usize = 5000;

#[data]
#[serde(rename_all = "lowercase")]
enum Target {
    Staging,
    Prod,
}

/// Deploys the project by running `./deploy.sh`, and returns the end of the script's output.
#[tool(
    title = "Deploy",
    category = "operations",
    needs(run = "deploy=./deploy.sh {target:staging|prod}"),
    timeout_seconds = 600
)]
fn deploy_run(
    /// Where to deploy.
    target: Target,
) -> Result<String> {
    let target = match target {
        Target::Staging => "staging",
        Target::Prod => "prod",
    };
    report(target, &Command::named("deploy").slot("target", target).run()?)
}

fn report(target: &str, output: &Output) -> Result<String> {
    let logs = tail("stdout", &output.stdout) + &tail("stderr", &output.stderr);
    let ending = match output.status {
        Some(0) => return Ok(format!("Deployed to {target}.{logs}")),
        Some(status) => format!("exited with status {status}"),
        None => "was ended by a signal".to_owned(),
    };
    Err(Failure::new("deploy_failed", format!("./deploy.sh {target} {ending}.{logs}")))
}

/// The end of a log is where a script says how it went.
fn tail(name: &str, log: &str) -> String {
    let log = log.trim_end();
    match log.ceil_char_boundary(log.len().saturating_sub(MAX_LOG)) {
        _ if log.is_empty() => String::new(),
        0 => format!("\n{name}:\n{log}"),
        start => format!("\n{name}, with its first {start} bytes cut:\n{}", &log[start..]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_status_zero_is_a_success() {
        let mut output = Output { status: Some(0), stdout: "done\n".into(), stderr: String::new() };
        assert_eq!(report("prod", &output).unwrap(), "Deployed to prod.\nstdout:\ndone");

        output.status = Some(3);
        output.stderr = "x".repeat(20_000) + "the cause";
        let Failure { code, message } = report("prod", &output).unwrap_err();
        assert_eq!(code, "deploy_failed");
        assert!(message.contains("status 3") && message.ends_with("the cause") && message.len() < 6000);
    }
}
