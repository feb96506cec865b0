import "./styles/tokens.css";
import "./styles/base.css";
import { createRoot } from "react-dom/client";
import { watchLogin } from "./api/login.js";
import { App } from "./shell/app.js";

watchLogin();
const root = document.getElementById("root");
if (root) createRoot(root).render(<App />);
