// Requests to the server. A refusal becomes an Error with the server's own words.

async function send(path, body, signal) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`api/${path}`, { ...(body && post), signal }).catch((error) => {
    throw signal?.aborted ? error : new Error("The server does not answer. Start it again, and carry on from here.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export async function request(path, body) {
  return (await send(path, body)).json();
}

/** A slow answer comes as lines: any number about progress, and then the answer or an error. */
export async function ask(question, signal, onProgress) {
  const response = await send("ask", question, signal);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop();
    for (const { answer, error, progress } of lines.map((line) => JSON.parse(line))) {
      if (error) throw new Error(error);
      if (answer) return answer;
      onProgress(progress);
    }
  }
  throw new Error("The server stopped before it answered.");
}
