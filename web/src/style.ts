export const STYLE = `
  :host { display: block; position: relative; aspect-ratio: 16 / 9; overflow: hidden; }
  :host([hidden]), [hidden] { display: none; }
  .area, canvas, .poster { position: absolute; inset: 0; width: 100%; height: 100%; outline: none; }
  .area { user-select: none; -webkit-user-select: none; -webkit-tap-highlight-color: transparent; }
  .area:focus-within, :host([panels]) .area { touch-action: none; }
  .area.blank canvas { opacity: 0; }
  :host([panels]) .area { background: #141414; }
  .area input { position: absolute; left: 0; top: 0; width: 1px; opacity: 0; font-size: 16px; pointer-events: none; }
  .poster { object-fit: contain; pointer-events: none; }

  .ring { position: absolute; inset: 0; border-radius: inherit; pointer-events: none; }
  :host(:not([panels])) .area:focus-within ~ .ring { outline: 1px solid #f2b14b; outline-offset: -1px; }
  :host(:not([panels])) .area:focus-visible:not(.pointed-at) ~ .ring, .area.tabbed-to ~ .ring {
    outline: 3px solid #f2b14b; outline-offset: -3px; box-shadow: inset 0 0 0 4px #141414; }

  .bar { position: absolute; left: 0; bottom: 0; height: 3px; background: #f2b14b; transition: width 0.4s; pointer-events: none; }
  .caption { display: none; position: absolute; inset: 45% 12px auto; color: #d2d2d2; font: 14px/1.45 system-ui, sans-serif; text-align: center; }
  :host([panels]) .area.blank ~ .caption { display: block; }
  .spoken { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); }
  .failure { position: absolute; inset: 0; margin: auto; box-sizing: border-box; width: min(400px, 100% - 24px);
    height: fit-content; max-height: 100%; overflow: auto; padding: 16px 20px; border: 1px solid #353535; border-radius: 8px;
    background: #282828; color: #d2d2d2; font: 14px/1.45 system-ui, sans-serif; }
  h2 { margin: 0; color: #fff; font-size: 16px; font-weight: 500; overflow-wrap: anywhere; }
  p { margin: 8px 0 0; white-space: pre-line; overflow-wrap: anywhere; }
  button { margin-top: 14px; padding: 6px 16px; border: 0; border-radius: 4px; background: #f2b14b; color: #141414; font: inherit; cursor: pointer; }
`;
