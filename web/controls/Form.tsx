import { cloneElement, type ReactElement, type ReactNode, type SubmitEvent, useId, useState } from "react";
import { Icon } from "./Icon.tsx";

export function Field(props: {
  label: string;
  hint?: ReactNode;
  children: ReactElement<{ id?: string; "aria-describedby"?: string }>;
}): ReactNode {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{props.label}</label>
      {cloneElement(props.children, { id, "aria-describedby": props.hint ? `${id}-hint` : undefined })}
      {props.hint && <small id={`${id}-hint`}>{props.hint}</small>}
    </div>
  );
}

export function Checkbox(props: { name: string; defaultChecked?: boolean; children: ReactNode }): ReactNode {
  return (
    <label className="checkbox">
      <input type="checkbox" name={props.name} defaultChecked={props.defaultChecked} />
      <span>{props.children}</span>
    </label>
  );
}

export function SearchBox(props: { label: string; value: string; onChange(value: string): void }): ReactNode {
  return (
    <input
      type="search"
      aria-label={props.label}
      placeholder={props.label}
      maxLength={253}
      value={props.value}
      onChange={(event) => props.onChange(event.target.value)}
    />
  );
}

/** A file input that is also a drop target. */
export function FileDrop(props: { label: string; multiple?: boolean; onFiles(files: File[]): void }): ReactNode {
  const [over, setOver] = useState(false);
  return (
    <label className={`file-drop ${over ? "over" : ""}`}>
      <Icon name="upload" />
      {props.label}
      <input
        type="file"
        multiple={props.multiple}
        onDragEnter={() => setOver(true)}
        onDragLeave={() => setOver(false)}
        onDrop={() => setOver(false)}
        onChange={({ target }) => {
          props.onFiles([...(target.files ?? [])]);
          // So that choosing the same file again, once mended, is a change.
          target.value = "";
        }}
      />
    </label>
  );
}

export function onSubmit(handle: (form: FormData) => void): (event: SubmitEvent<HTMLFormElement>) => void {
  return (event) => {
    event.preventDefault();
    handle(new FormData(event.currentTarget));
  };
}

export function textOf(form: FormData, name: string): string {
  return String(form.get(name) ?? "").trim();
}
