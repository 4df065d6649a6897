/** The code, or else the name, of the error that each function gives. */
export async function failuresOf(...attempts) {
  const failures = [];
  for (const attempt of attempts) {
    try {
      await attempt();
      failures.push("no error");
    } catch (error) {
      failures.push(typeof error.code === "string" ? error.code : error.name);
    }
  }
  return failures;
}
