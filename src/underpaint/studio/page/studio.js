// The page starts here. Each module below watches the state in state.js, and draws its own part.

import "./camera.js";
import "./controls.js";
import "./dropping.js";
import "./gallery.js";
import "./mask.js";
import "./opening.js";
import "./previews.js";
import "./stage.js";
import "./timeline.js";
import { resumeJobs } from "./results.js";
import { resume } from "./session.js";

await resume();
resumeJobs();
document.body.inert = false;
