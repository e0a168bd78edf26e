import "./shell/no-eval.ts";
import "./styles/index.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { queryClient } from "./session/queries.ts";
import { App } from "./shell/App.tsx";
import { applySavedTheme } from "./shell/theme.ts";

applySavedTheme();
createRoot(document.getElementById("root") as HTMLElement).render(
  <QueryClientProvider client={queryClient}>
    <App />
  </QueryClientProvider>,
);
