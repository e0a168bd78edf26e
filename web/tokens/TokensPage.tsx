import { type ReactNode, useState } from "react";
import { type NewToken, Role, SignScope, type Token } from "../../schemas/tokens.ts";
import { CopyButton } from "../controls/Button.tsx";
import { Acknowledgement, ChangeDialog } from "../controls/ChangeDialog.tsx";
import { DialogButton } from "../controls/Dialog.tsx";
import { When } from "../controls/Facts.tsx";
import { Checkbox, Field, textOf } from "../controls/Form.tsx";
import { Notice } from "../controls/Notice.tsx";
import { Page } from "../controls/Page.tsx";
import { type Column, PagedTable } from "../controls/Table.tsx";
import { useCaller } from "../session/queries.ts";
import { api } from "../session/session.ts";
import { ZoneOptions } from "../zones/InZone.tsx";
import { TOKEN_COLUMNS } from "./columns.tsx";

const DAY_MS = 86_400_000;
const ROLES: Record<Role, string> = {
  read: "Sees certificates, keys and the fleet.",
  write: "Also uploads, renews and deletes certificates, and changes their policies.",
  admin: "Does everything, in every zone.",
  sign: "Asks colos for signatures. A TLS terminator needs one.",
};

export default function TokensPage(): ReactNode {
  const caller = useCaller().data;
  const columns: Column<Token>[] = [
    ...TOKEN_COLUMNS,
    { name: "Created", cell: (token) => <When time={token.created_at} /> },
    { name: "Expires", cell: (token) => <When time={token.expires_at} /> },
    {
      name: "Actions",
      kind: "actions",
      cell: (token) =>
        token.id === caller?.id ? (
          <span className="muted">This session</span>
        ) : (
          <DialogButton needs="admin" tone="quiet" dialog={<DeleteToken token={token} />}>
            Delete
          </DialogButton>
        ),
    },
  ];
  return (
    <Page
      title="Tokens"
      lead="Control stores only a hash of each token."
      needs="admin"
      actions={
        <DialogButton needs="admin" tone="primary" dialog={<CreateToken />}>
          New token
        </DialogButton>
      }
    >
      <PagedTable
        label="Tokens"
        source={["tokens"]}
        load={(page) => api().listTokens(page)}
        columns={columns}
        rowKey={(token) => token.id}
      />
    </Page>
  );
}

function CreateToken(): ReactNode {
  return (
    <ChangeDialog
      title="New token"
      confirm="Create token"
      fields={<TokenFields />}
      apply={(form) => api().createToken(tokenOf(form))}
      outcome={({ token }) => (
        <>
          <Notice tone="good" title="Copy the token now">
            It is shown only this once.
          </Notice>
          <output className="secret" aria-label="New token">
            {token}
          </output>
          <div className="row">
            <CopyButton text={token} what="token" />
          </div>
        </>
      )}
    />
  );
}

function TokenFields(): ReactNode {
  const [role, setRole] = useState<Role>("read");
  return (
    <>
      <Field label="Role" hint={ROLES[role]}>
        <select name="role" value={role} onChange={(event) => setRole(Role.parse(event.target.value))}>
          {Object.keys(ROLES).map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      </Field>
      {role !== "admin" && (
        <Field label="Zone">
          <select name="zone" required={role === "sign"}>
            <ZoneOptions />
            {role !== "sign" && <option value="">Every zone</option>}
          </select>
        </Field>
      )}
      {role === "sign" && (
        <>
          <Field label="Scope">
            <select name="scope">
              <option value="handshake">TLS handshakes only</option>
              <option value="any">Any message or digest</option>
            </select>
          </Field>
          <Field label="Colos at which it may enter" hint="Ids, separated by commas or spaces.">
            <input name="colos" placeholder="FRA, NRT" />
          </Field>
          <Checkbox name="anyColo">Let it enter at any colo instead</Checkbox>
        </>
      )}
      <div className="pair">
        <Field label="Owner" hint="Named in the audit log. Yours if empty.">
          <input name="owner" maxLength={200} />
        </Field>
        <Field label="Expires after (days)" hint="Never if empty.">
          <input name="days" type="number" min={1} max={3650} defaultValue={role === "sign" ? "" : 90} key={role} />
        </Field>
      </div>
    </>
  );
}

function tokenOf(form: FormData): NewToken {
  const days = Number(textOf(form, "days"));
  const token: NewToken = {
    role: Role.parse(form.get("role")),
    zone: textOf(form, "zone") || undefined,
    owner: textOf(form, "owner") || undefined,
    expires_at: days ? new Date(Date.now() + days * DAY_MS).toISOString() : undefined,
  };
  if (token.role !== "sign") return token;
  const colos = textOf(form, "colos").match(/[^\s,;]+/g);
  if (Boolean(colos) === form.has("anyColo")) throw new Error("Either name the colos, or let it enter at any colo.");
  return { ...token, scope: SignScope.parse(form.get("scope")), colos: colos ?? "any" };
}

function DeleteToken({ token }: { token: Token }): ReactNode {
  return (
    <ChangeDialog
      title="Delete this token?"
      confirm="Delete token"
      danger
      apply={() => api().deleteToken({ id: token.id })}
      outcome={(result) => <Acknowledgement done="The token is deleted" {...result} />}
    >
      <p>
        Whatever uses the {token.role} token <span className="mono">{token.id}</span> of {token.owner} will be refused.
      </p>
    </ChangeDialog>
  );
}
