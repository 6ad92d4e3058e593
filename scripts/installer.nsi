; The Windows installer, for one user and with no admin rights. package_windows.py gives VERSION, BUNDLE and OUTPUT.
Unicode true
!ifndef NSIS_WIN32_MAKENSIS
  Target amd64-unicode  ; NSIS for Windows has only 32-bit stubs, and Wine may run only 64-bit programs
!endif
RequestExecutionLevel user
ManifestDPIAware true
SetCompressor zlib
Name "DamQC ${VERSION}"
OutFile "${OUTPUT}"
InstallDir "$LOCALAPPDATA\Programs\DamQC"

!include MUI2.nsh
!define LISTED "Software\Microsoft\Windows\CurrentVersion\Uninstall\DamQC"
!define PROJECT "Software\Classes\DamQC.Project"
!define WINDOW "$INSTDIR\damqc-window.exe"
!define MUI_ICON "../resources/icons/app.ico"
!define MUI_FINISHPAGE_RUN "${WINDOW}"
InstallDirRegKey HKCU "${LISTED}" InstallLocation
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English
!insertmacro MUI_LANGUAGE SimpChinese
!insertmacro MUI_LANGUAGE Korean

!macro RefuseWhileRunning PROGRAM
  ${Do}
    ClearErrors
    ${IfNot} ${FileExists} "$INSTDIR\${PROGRAM}"
      ${Break}
    ${EndIf}
    FileOpen $0 "$INSTDIR\${PROGRAM}" a  ; which fails for a program that is running
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${If} ${Cmd} `MessageBox MB_RETRYCANCEL "DamQC is running. Close it, and press Retry." /SD IDCANCEL IDCANCEL`
      Abort
    ${EndIf}
  ${Loop}
!macroend

; Only DamQC's own files, since someone may have saved a project beside them.
!macro RemoveProgram
  !insertmacro RefuseWhileRunning damqc-window.exe
  !insertmacro RefuseWhileRunning damqc.exe
  RMDir /r "$INSTDIR\_internal"
  Delete "$INSTDIR\damqc.exe"
  Delete "${WINDOW}"
!macroend

!macro TellExplorer
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

Section
  !insertmacro RemoveProgram
  SetOutPath "$INSTDIR"
  File /r "${BUNDLE}"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  SetOutPath "$DOCUMENTS"  ; where the shortcut starts
  CreateShortcut "$SMPROGRAMS\DamQC.lnk" "${WINDOW}"
  WriteRegStr HKCU "Software\Classes\.damqc" "" "DamQC.Project"
  WriteRegStr HKCU "${PROJECT}" "" "DamQC project"
  WriteRegStr HKCU "${PROJECT}\DefaultIcon" "" "${WINDOW},0"
  WriteRegStr HKCU "${PROJECT}\shell\open\command" "" '"${WINDOW}" "%1"'
  WriteRegStr HKCU "${LISTED}" DisplayName "DamQC"
  WriteRegStr HKCU "${LISTED}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${LISTED}" DisplayIcon "${WINDOW}"
  WriteRegStr HKCU "${LISTED}" InstallLocation "$INSTDIR"
  WriteRegStr HKCU "${LISTED}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegDWORD HKCU "${LISTED}" NoModify 1
  WriteRegDWORD HKCU "${LISTED}" NoRepair 1
  !insertmacro TellExplorer
SectionEnd

Section Uninstall
  !insertmacro RemoveProgram
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\DamQC.lnk"
  DeleteRegKey HKCU "Software\Classes\.damqc"
  DeleteRegKey HKCU "${PROJECT}"
  DeleteRegKey HKCU "${LISTED}"
  !insertmacro TellExplorer
SectionEnd
