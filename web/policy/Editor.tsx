import { acceptCompletion, autocompletion, type CompletionSource, startCompletion } from "@codemirror/autocomplete";
import { history, historyKeymap, standardKeymap } from "@codemirror/commands";
import { Annotation, Compartment, type Extension, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, keymap, placeholder } from "@codemirror/view";
import { type ReactNode, useEffectEvent, useLayoutEffect, useRef } from "react";
import { type Span, tokenise, type Vocabulary } from "../../core/policy.ts";

const fromProps = Annotation.define<true>();
const presentation = new Compartment();
const setFault = StateEffect.define<Span | undefined>();

const highlighting = EditorView.decorations.compute(["doc"], ({ doc }) =>
  Decoration.set(
    tokenise(doc.toString())
      .filter(({ start, end }) => start < end)
      .map(({ kind, start, end }) => Decoration.mark({ class: `token-${kind}` }).range(start, end)),
  ),
);

const underlining = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(marks, { effects, docChanged, newDoc }) {
    const effect = effects.find((effect) => effect.is(setFault));
    if (!effect) return docChanged ? Decoration.none : marks;
    // Something missing has no width, so the character before it takes the mark.
    const end = Math.min(effect.value?.end ?? 0, newDoc.length);
    const start = Math.min(effect.value?.start ?? 0, end - 1);
    return end > 0 ? Decoration.set(Decoration.mark({ class: "fault" }).range(start, end)) : Decoration.none;
  },
  provide: (field) => EditorView.decorations.from(field),
});

export function Editor(props: {
  label: string;
  text: string;
  placeholder: string;
  vocabulary: Vocabulary;
  fault: Span | undefined;
  describedBy: string;
  onChange(text: string): void;
}): ReactNode {
  const { label, text, fault, describedBy } = props;
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const onChange = useEffectEvent(props.onChange);
  const vocabulary = useEffectEvent(() => props.vocabulary);
  const initialText = useEffectEvent(() => text);

  useLayoutEffect(() => {
    const editor = new EditorView({
      parent: host.current as HTMLDivElement,
      doc: initialText(),
      extensions: extensions(completions(vocabulary), onChange),
    });
    view.current = editor;
    return () => editor.destroy();
  }, []);

  useLayoutEffect(() => {
    const editor = view.current as EditorView;
    const differs = editor.state.doc.toString() !== text;
    editor.contentDOM.ariaInvalid = String(fault !== undefined);
    // A dispatch forces a layout, which a keystroke that redraws the map cannot afford.
    if (!differs && !fault && editor.state.field(underlining).size === 0) return;
    editor.dispatch({
      changes: differs ? { from: 0, to: editor.state.doc.length, insert: text } : undefined,
      effects: setFault.of(fault),
      annotations: fromProps.of(true),
    });
  }, [text, fault]);

  useLayoutEffect(() => {
    const attributes = { "aria-label": label, "aria-describedby": describedBy, tabindex: "0" };
    view.current?.dispatch({
      effects: presentation.reconfigure([placeholder(props.placeholder), EditorView.contentAttributes.of(attributes)]),
    });
  }, [label, describedBy, props.placeholder]);

  return <div ref={host} className="editor" />;
}

function extensions(source: CompletionSource, onChange: (text: string) => void): Extension {
  return [
    EditorView.cspNonce.of(document.querySelector<HTMLMetaElement>("meta[property=csp-nonce]")?.nonce ?? ""),
    EditorView.lineWrapping,
    history(),
    autocompletion({ override: [source], icons: false, maxRenderedOptions: 40 }),
    // With no completion open, Tab leaves the editor.
    keymap.of([{ key: "Tab", run: acceptCompletion }, ...standardKeymap, ...historyKeymap]),
    // Typing over coloured text makes Chromium add inline styles, which the content security policy reports.
    EditorView.domEventHandlers({
      beforeinput({ inputType, data }, view) {
        if (inputType !== "insertText" || data === null || view.composing) return false;
        view.dispatch(view.state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
        return true;
      },
    }),
    highlighting,
    underlining,
    presentation.of([]),
    EditorView.updateListener.of(({ docChanged, transactions, state }) => {
      if (docChanged && !transactions.some((change) => change.annotation(fromProps))) onChange(state.doc.toString());
    }),
  ];
}

/** Offers a value by its code or by its name, so that "ger" finds DE. */
function completions(vocabulary: () => Vocabulary): CompletionSource {
  return ({ state, pos, explicit }) => {
    const { start, end, options } = vocabulary().complete(state.doc.toString(), pos);
    const typed = state.sliceDoc(start, pos).toLowerCase();
    if (!typed && !explicit && options[0]?.kind !== "value") return null;
    const byText = options.filter(({ text }) => text.toLowerCase().startsWith(typed));
    if (!explicit && byText.length === 1 && byText[0]?.kind !== "label" && byText[0]?.text.length === typed.length)
      return null;
    const byName = options.filter(
      (option) => !byText.includes(option) && option.kind === "value" && option.detail?.toLowerCase().includes(typed),
    );
    return {
      from: start,
      to: end,
      filter: false,
      options: [...byText, ...byName].map(({ kind, text, detail }) => ({
        label: text,
        detail,
        apply(view, _, from, to) {
          const needsColon = kind === "label" && !/^\s*:/.test(view.state.sliceDoc(to));
          const insert = needsColon ? `${text.replace(/:\s*$/, "")}: ` : kind === "keyword" ? `${text} ` : text;
          view.dispatch({ changes: { from, to, insert }, selection: { anchor: from + insert.length } });
          if (needsColon) startCompletion(view);
        },
      })),
    };
  };
}
