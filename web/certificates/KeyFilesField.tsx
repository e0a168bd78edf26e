import { type ReactNode, useEffect, useState } from "react";
import type { KeyFiles } from "../../sdk/keyfiles/index.ts";
import { Button } from "../controls/Button.tsx";
import { Fact, Facts } from "../controls/Facts.tsx";
import { Field, FileDrop } from "../controls/Form.tsx";
import { count } from "../controls/format.ts";
import { Icon } from "../controls/Icon.tsx";
import { Loading } from "../controls/Loaded.tsx";
import { ErrorNotice } from "../controls/Notice.tsx";
import { Expiry, KEY_TYPES } from "./facts.tsx";

/** Private keys stay in this component's memory: never in the query cache, the address or storage. */
export function KeyFilesField({ onRead }: { onRead(files: KeyFiles | undefined): void }): ReactNode {
  const [files, setFiles] = useState<File[]>([]);
  const [password, setPassword] = useState<{ text: string }>();
  const [outcome, setOutcome] = useState<{ read?: KeyFiles; error?: Error & { code?: string } }>();

  useEffect(() => {
    let current = true;
    const settle = (next: typeof outcome): void => {
      if (!current) return;
      setOutcome(next);
      onRead(next?.read);
    };
    settle(undefined);
    if (files.length > 0) {
      read(files, password?.text).then(
        (read) => settle({ read }),
        (error) => settle({ error }),
      );
    }
    return () => {
      current = false;
    };
  }, [files, password, onRead]);

  const add = (added: File[]): void => setFiles([...files, ...added]);
  const paste = (text: string): void => {
    if (text.trim()) add([new File([text], `pasted text ${files.length + 1}`)]);
  };
  const locked = outcome?.error?.code === "password_needed" || outcome?.error?.code === "wrong_password";

  return (
    <>
      <div className="pair">
        <FileDrop label="Drop or choose files: PEM, DER, PKCS#7 or PKCS#12" multiple onFiles={add} />
        {/* What is pasted is taken at once, so a key is never on the screen or in a spelling checker. */}
        <textarea
          aria-label="Paste PEM text"
          placeholder="Or paste PEM text here"
          value=""
          spellCheck={false}
          autoComplete="off"
          onChange={({ target }) => target.value.length > 1 && paste(target.value)}
        />
      </div>
      {files.length > 0 && (
        <ul className="row files" aria-label="Files">
          {files.map((file, index) => (
            <li key={index}>
              {file.name}
              <Button
                tone="quiet"
                aria-label={`Remove ${file.name}`}
                onClick={() => setFiles(files.toSpliced(index, 1))}
              >
                <Icon name="close" />
              </Button>
            </li>
          ))}
        </ul>
      )}
      {files.length > 0 && !outcome && <Loading />}
      <ErrorNotice error={outcome?.error ?? null} />
      {locked && <Unlock onUnlock={(text) => setPassword({ text })} />}
      {outcome?.read && <Recognised files={outcome.read} />}
    </>
  );
}

function Unlock({ onUnlock }: { onUnlock(password: string): void }): ReactNode {
  const [text, setText] = useState("");
  return (
    <div className="row bottom">
      <Field label="Password">
        <input
          type="password"
          autoComplete="off"
          value={text}
          onChange={({ target }) => setText(target.value)}
          onKeyDown={(event) => {
            if (event.key !== "Enter") return;
            event.preventDefault();
            onUnlock(text);
          }}
        />
      </Field>
      <Button onClick={() => onUnlock(text)}>Unlock</Button>
    </div>
  );
}

function Recognised({ files: { chain, key } }: { files: KeyFiles }): ReactNode {
  return (
    <Facts>
      <Fact name="Hostnames">{chain.hosts.join(", ")}</Fact>
      <Fact name="Issuer">
        {chain.issuer}{" "}
        <span className="muted">· chain of {count(chain.pem.split("-----BEGIN").length - 1, "certificate")}</span>
      </Fact>
      <Fact name="Expiry">
        <Expiry on={chain.notAfter} />
      </Fact>
      <Fact name="Private key">
        {KEY_TYPES[chain.keyType]}
        {chain.keyType === "rsa" && `-${chain.bits}`},{" "}
        {key ? "and it matches the certificate" : <strong className="warning-text">not in these files</strong>}
      </Fact>
      <Fact name="Key id">
        <span className="mono">{chain.keyId}</span>
      </Fact>
    </Facts>
  );
}

async function read(files: File[], password: string | undefined): Promise<KeyFiles> {
  const { readKeyFiles, KEY_FILE_LIMITS } = await import("../../sdk/keyfiles/index.ts");
  // One byte past the limit is enough for the reader to refuse a file.
  const inputs = files.map(async (file) => ({
    name: file.name,
    content: new Uint8Array(await file.slice(0, KEY_FILE_LIMITS.bytes + 1).arrayBuffer()),
  }));
  return readKeyFiles(await Promise.all(inputs), { password });
}
