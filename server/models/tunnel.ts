// Loaded at first use. The bundle keeps the named exports of a CommonJS package only for a static import.
export { HttpsProxyAgent } from 'https-proxy-agent';
