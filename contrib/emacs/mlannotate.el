;;; mlannotate.el --- Show a profile in the margins of its source  -*- lexical-binding: t -*-

;; Version: 0.1.0
;; Package-Requires: ((emacs "26.1"))
;; Keywords: tools, languages
;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; M-x mlannotate asks for a profile of an OCaml or MLton program, puts each
;; line's share in the margin of its source, and goes to the hottest line.
;; `mlannotate-next' and `mlannotate-previous' step through the lines, hottest
;; first, and `mlannotate-clear' takes the profile away.  If the profile has
;; stacks, a line that makes a call ends in its total, and `mlannotate-callers'
;; lists the callers of the function at point.  `mlannotate-event' shows another
;; event, and `mlannotate-narrow' only some threads or a stretch of time.

;;; Code:

(require 'json)
(require 'seq)
(require 'subr-x)

(defgroup mlannotate nil
  "Profiles of OCaml and MLton programs, on their source."
  :group 'tools)

(defcustom mlannotate-program "mlannotate"
  "The mlannotate program."
  :type 'string)

(defcustom mlannotate-options nil
  "Further arguments for `mlannotate-program', such as (\"-I\" \"src\")."
  :type '(repeat string))

(defface mlannotate-heat-1 '((t :inherit shadow))
  "Face for the share of a line with few samples.")

(defface mlannotate-heat-2
  '((((min-colors 88) (background light)) :background "#ffefc0")
    (((min-colors 88) (background dark)) :background "#3d3415")
    (t :foreground "green"))
  "Face for the share of a warm line.")

(defface mlannotate-heat-3
  '((((min-colors 88) (background light)) :background "#ffc88f")
    (((min-colors 88) (background dark)) :background "#6b3e12")
    (t :foreground "yellow" :weight bold))
  "Face for the share of a hot line.")

(defface mlannotate-heat-4
  '((((min-colors 88)) :background "#c62f1c" :foreground "white" :weight bold)
    (t :inverse-video t :weight bold))
  "Face for the share of the hottest lines.")

(defface mlannotate-total '((t :inherit font-lock-comment-face :slant italic))
  "Face for the total of a line that makes a call.")

(defconst mlannotate--margin-width (length "100.00% "))

(defvar mlannotate--spots []
  "The lines with samples, hottest first.
Each is a property list, whose :overlay is set while its file is visited.")

(defvar mlannotate--profile nil
  "What `mlannotate-program' printed, as an association list.")

(defvar mlannotate--request nil
  "How the profile was read: a list of the folder, the profile and its names.")

(defvar mlannotate--event nil
  "The event that was chosen, or nil for the profile's first.")

(defvar mlannotate--narrowing nil
  "The options that were given to `mlannotate-narrow'.")

(defvar-local mlannotate--anchors nil
  "The lines here that are known to be in a function, as (MARKER . DEFINITION).")

(defvar mlannotate--current 0
  "The index in `mlannotate--spots' of the line visited last.")

(defvar-local mlannotate--former-margin nil
  "The width of the left margin before the profile was shown here.")

(defun mlannotate--run (output program &rest arguments)
  "Send to the file OUTPUT what PROGRAM prints for ARGUMENTS.
Return its warnings."
  (let ((errors (make-temp-file "mlannotate")))
    (unwind-protect
        (let* ((status (apply #'call-process program nil `((:file ,output) ,errors) nil
                              arguments))
               (warnings (with-temp-buffer
                           (insert-file-contents errors)
                           (string-trim (buffer-string)))))
          (unless (eql status 0)
            (user-error "%s" (if (string-empty-p warnings)
                                 (format "%s failed: %s" program status)
                               warnings)))
          warnings)
      (delete-file errors))))

(defun mlannotate--recording-p (file)
  "Whether FILE is perf.data or a pprof file, which need no map."
  (with-temp-buffer
    (set-buffer-multibyte nil)
    (insert-file-contents-literally file nil 0 8)
    (looking-at-p "PERFILE2\\|\37\213")))

(defun mlannotate--newest-recording ()
  "The newer of ml.pprof and perf.data in `default-directory', or nil."
  (cond ((file-newer-than-file-p "perf.data" "ml.pprof") "perf.data")
        ((file-exists-p "ml.pprof") "ml.pprof")))

(defun mlannotate--read (report names options)
  "Return the profile in REPORT, with names from NAMES, and its warnings.
OPTIONS come after `mlannotate-options'."
  (let ((json (make-temp-file "mlannotate")))
    (unwind-protect
        (let ((warnings
               (apply #'mlannotate--run json mlannotate-program
                      `(,@mlannotate-options
                        ,@options
                        ,@(when names
                            (list (if (string-suffix-p ".map" names) "-m" "-e") names))
                        "--to=json" "--" ,report)))
              (coding-system-for-read 'utf-8)
              (json-object-type 'alist)
              (json-array-type 'list)
              (json-key-type 'symbol))
          (cons (json-read-file json) warnings))
      (delete-file json))))

(defun mlannotate--describe (line profile)
  "What PROFILE says of LINE, in words."
  (let-alist line
    (if .amount
        (format "%.2f%% (%s of %s) charged to %s" (car .percents) .amount
                (alist-get 'name (car (alist-get 'events profile))) .function)
      (format "%.2f%% in %s, by %s" (car .percents) .function .resolution))))

(defun mlannotate--spots-of (profile)
  "The lines of PROFILE, as a value for `mlannotate--spots'.
If none has samples of its own, they are the lines of its calls."
  (let (spots calls)
    (dolist (file (alist-get 'files profile))
      ;; A heap or a wall recording goes by the lines that are charged.
      (dolist (line (cdr (or (assq 'charged file) (assq 'lines file))))
        (let-alist line
          (when (> (car .percents) 0)
            (push (list :file (alist-get 'absolute file) :line .line :heat .heat
                        :percent (car .percents) :overlay nil
                        :text (mlannotate--describe line profile))
                  spots))))
      (dolist (call (alist-get 'calls file))
        (let-alist call
          (push (list :file (alist-get 'absolute file) :line .line :heat nil
                      :percent .total.percent :overlay nil
                      :text (format "%.2f%% in total" .total.percent))
                calls))))
    (vconcat (sort (nreverse (or spots calls))
                   (lambda (a b) (> (plist-get a :percent) (plist-get b :percent)))))))

(defun mlannotate--go-to-line (line)
  "Move point to the start of LINE."
  (goto-char (point-min))
  (forward-line (1- line)))

(defun mlannotate--set-margin (width)
  "Give the current buffer a left margin of WIDTH, in its windows too."
  (setq left-margin-width width)
  (dolist (window (get-buffer-window-list nil nil t))
    (set-window-margins window width (cdr (window-margins window)))))

(defun mlannotate--mark-line (spot)
  "Put the share of SPOT beside the line at point."
  (let ((overlay (make-overlay (point) (line-end-position)))
        (share (propertize (format "%6.2f%%" (plist-get spot :percent))
                           'face (intern (format "mlannotate-heat-%s" (plist-get spot :heat)))
                           'help-echo (plist-get spot :text))))
    (overlay-put overlay 'mlannotate t)
    (when (plist-get spot :heat)
      (overlay-put overlay 'before-string
                   (propertize " " 'display `((margin left-margin) ,share))))
    (plist-put spot :overlay overlay)))

(defun mlannotate--mark-call (call)
  "Put the total of CALL at the end of its line."
  (let-alist call
    (mlannotate--go-to-line .line)
    (let ((overlay (make-overlay (point) (line-end-position) nil nil t)))
      (overlay-put overlay 'mlannotate t)
      (overlay-put overlay 'mlannotate-call .line)
      (overlay-put overlay 'after-string
                   (propertize (format "  total %.2f%%" .total.percent)
                               'face 'mlannotate-total 'cursor t)))))

(defun mlannotate--mark-stacks (file)
  "Mark the calls and the functions of FILE, which is in the current buffer."
  (dolist (each (alist-get 'files mlannotate--profile))
    (when (equal (alist-get 'absolute each) file)
      (mapc #'mlannotate--mark-call (alist-get 'calls each))))
  (dolist (definition (reverse (alist-get 'definitions mlannotate--profile)))
    (let-alist definition
      (when (equal .absolute file)
        (dolist (line (cons .line (remove .line .own_lines)))
          (mlannotate--go-to-line line)
          (push (cons (copy-marker (point) t) definition) mlannotate--anchors))))))

(defun mlannotate--unmark-buffer ()
  "Take the profile out of the current buffer."
  (setq mlannotate--anchors nil)
  (save-restriction
    (widen)
    (remove-overlays nil nil 'mlannotate t))
  (when mlannotate--former-margin
    (mlannotate--set-margin mlannotate--former-margin)
    (setq mlannotate--former-margin nil)))

;; The overlays outlast a change of major mode, so the means to remove them must too.
(put 'mlannotate--former-margin 'permanent-local t)
(put 'mlannotate--anchors 'permanent-local t)

(defun mlannotate--mark-buffer ()
  "Show the profile in the current buffer, if it has samples."
  (mlannotate--unmark-buffer)
  (when buffer-file-name
    (let ((file (file-truename buffer-file-name)))
      (save-excursion
        (save-restriction
          (widen)
          (mapc (lambda (spot)
                  (when (equal (plist-get spot :file) file)
                    (unless mlannotate--former-margin
                      (setq mlannotate--former-margin (or left-margin-width 0))
                      (mlannotate--set-margin
                       (+ mlannotate--former-margin mlannotate--margin-width)))
                    (mlannotate--go-to-line (plist-get spot :line))
                    (mlannotate--mark-line spot)))
                mlannotate--spots)
          (mlannotate--mark-stacks file))))))

(defun mlannotate--visit (index)
  "Go to the line at INDEX in `mlannotate--spots', and return its description."
  (cond ((zerop (length mlannotate--spots))
         (user-error "No profile is shown; use M-x mlannotate"))
        ((< index 0) (user-error "This is the hottest line"))
        ((>= index (length mlannotate--spots)) (user-error "There is no colder line")))
  (let ((spot (aref mlannotate--spots index)))
    (setq mlannotate--current index)
    (find-file (plist-get spot :file))
    (let ((position (overlay-start (plist-get spot :overlay))))
      (unless (<= (point-min) position (point-max))
        (widen))
      (goto-char position))
    (back-to-indentation)
    (format "%d/%d: %s" (1+ index) (length mlannotate--spots) (plist-get spot :text))))

(defun mlannotate--show (request event narrowing)
  "Show the profile of REQUEST in EVENT, with the options NARROWING."
  (let* ((result (let ((default-directory (car request)))
                   (mlannotate--read (nth 1 request) (nth 2 request)
                                     (append narrowing
                                             (and event (list (concat "--event=" event)))))))
         (spots (mlannotate--spots-of (car result))))
    (when (zerop (length spots))
      (user-error "No sample is on a source line\n%s" (cdr result)))
    (setq mlannotate--spots spots
          mlannotate--profile (car result)
          mlannotate--request request
          mlannotate--event event
          mlannotate--narrowing narrowing)
    (add-hook 'find-file-hook #'mlannotate--mark-buffer)
    (dolist (buffer (buffer-list))
      (with-current-buffer buffer
        (mlannotate--mark-buffer)))
    (message "%s" (string-trim (concat (cdr result) "\n" (mlannotate--visit 0))))))

(defun mlannotate--shown ()
  "The profile that is shown."
  (or mlannotate--profile (user-error "No profile is shown; use M-x mlannotate")))

;;;###autoload
(defun mlannotate (&optional report names)
  "Show the profile REPORT in its source buffers, and go to the hottest line.
REPORT is a pprof file, perf.data or a profiler's text; by default, the
newer of ml.pprof and perf.data.  NAMES is the program, or a map if its
name ends in \".map\".  It is asked for only for text, or with a prefix
argument; with nil, mlannotate finds it."
  (interactive
   (let ((report (read-file-name "Profile: " nil nil t (mlannotate--newest-recording))))
     (list report
           (when (or current-prefix-arg (not (mlannotate--recording-p report)))
             (let ((names (read-file-name "Program or map (optional): " nil "" t)))
               (and (file-regular-p names) names))))))
  (let ((report (or report (mlannotate--newest-recording)
                    (user-error "There is no ml.pprof or perf.data in %s" default-directory))))
    (mlannotate--show (list default-directory (expand-file-name report)
                            (and names (expand-file-name names)))
                      nil nil)))

(defun mlannotate-event (event)
  "Show the same part of the profile in EVENT, such as \"promoted_space\"."
  (interactive
   (list (completing-read "Event: " (mapcar (lambda (each) (alist-get 'name each))
                                            (alist-get 'events (mlannotate--shown)))
                          nil t)))
  (mlannotate--shown)
  (mlannotate--show mlannotate--request event mlannotate--narrowing))

(defun mlannotate-narrow (options)
  "Show only a part of the profile.
OPTIONS is a text such as \"--thread=worker --time=2-3\".  It replaces the
last one, so an empty text shows the whole profile again."
  (interactive
   (list (read-string "Options (--time=, --thread=, --command=, --focus=): "
                      (combine-and-quote-strings mlannotate--narrowing))))
  (mlannotate--shown)
  (mlannotate--show mlannotate--request mlannotate--event (split-string-and-unquote options)))

(defun mlannotate-next (&optional count)
  "Go to the next hottest line, or COUNT lines on."
  (interactive "p")
  (message "%s" (mlannotate--visit (+ mlannotate--current (or count 1)))))

(defun mlannotate-previous (&optional count)
  "Go back to the line that is hotter by one, or by COUNT."
  (interactive "p")
  (mlannotate-next (- (or count 1))))

(defun mlannotate--definitions-at-point ()
  "The functions of the nearest line at or above point that the profile has.
There are none if another top-level definition starts in between."
  (save-excursion
    (save-restriction
      (widen)
      (let* ((end (line-end-position))
             (above (seq-filter (lambda (anchor) (<= (car anchor) end)) mlannotate--anchors))
             (case-fold-search nil))
        (when above
          (goto-char (apply #'max (mapcar #'car above)))
          (let ((start (line-beginning-position)))
            (end-of-line)
            (unless (re-search-forward "^\\(let\\|and\\|fun\\|val\\)\\_>" end t)
              (mapcar #'cdr (seq-filter (lambda (anchor) (>= (car anchor) start)) above)))))))))

(defun mlannotate--visit-caller (button)
  "Go to the call that BUTTON stands for, wherever edits have moved it."
  (let-alist (button-get button 'mlannotate-caller)
    (find-file-other-window .absolute)
    (widen)
    (let ((overlay (seq-find (lambda (each) (eql (overlay-get each 'mlannotate-call) .line))
                             (overlays-in (point-min) (point-max)))))
      (if overlay
          (goto-char (overlay-start overlay))
        (mlannotate--go-to-line .line)))
    (back-to-indentation)))

(defun mlannotate--insert-caller (caller)
  "Insert a line for CALLER, which is a button if it has a source."
  (let-alist caller
    (let ((text (format "%7.2f%%  %s" .total.percent .name)))
      (if .absolute
          (insert-text-button (format "%s  %s:%d" text (file-relative-name .absolute) .line)
                              'action #'mlannotate--visit-caller
                              'follow-link t 'mlannotate-caller caller)
        (insert text)))
    (insert "\n")))

(define-derived-mode mlannotate-callers-mode special-mode "Callers"
  "A list of callers.  RET goes to the call, and TAB to the next caller."
  (set-keymap-parent mlannotate-callers-mode-map
                     (make-composed-keymap button-buffer-map special-mode-map)))

(defun mlannotate-callers ()
  "List the callers of the function that point is in, hottest first."
  (interactive)
  (unless (assq 'definitions (mlannotate--shown))
    (user-error "The profile has no stacks; record with mlrecord"))
  (let ((definitions (or (mlannotate--definitions-at-point)
                         (user-error "The function here is in no sample")))
        (directory default-directory)
        (inhibit-read-only t))
    (pop-to-buffer "*mlannotate callers*")
    (mlannotate-callers-mode)
    (setq default-directory directory)
    (erase-buffer)
    (dolist (definition definitions)
      (let-alist definition
        (insert (format "Callers of %s (total %.2f%%)%s\n"
                        .name .total.percent (if .callers "" ": none")))
        (mapc #'mlannotate--insert-caller .callers)))
    (goto-char (or (next-button (point-min)) (point-min)))))

(defun mlannotate-clear ()
  "Take the profile out of every buffer."
  (interactive)
  (setq mlannotate--spots []
        mlannotate--profile nil)
  (remove-hook 'find-file-hook #'mlannotate--mark-buffer)
  (dolist (buffer (buffer-list))
    (with-current-buffer buffer
      (mlannotate--unmark-buffer))))

(provide 'mlannotate)

;;; mlannotate.el ends here
